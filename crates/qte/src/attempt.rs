//! The built-in kinds of step, while they are being tried.

use crate::{Action, Challenge, Context, Failure, Grade, Input, Millis, Reaction, Settings, Step, WheelDirection};

pub struct Attempt<K> {
    step: Step<K>,
    count: u64,
    held_since: Option<Millis>,
    /// Across, and up and down.
    axes: [Axis; 2],
}

/// The mouse's travel along one axis.
#[derive(Clone, Copy, Default)]
struct Axis {
    /// Since it last turned round; the sign is the direction.
    travel: i64,
    /// The direction of the last swing that counted.
    last_swing: i64,
    swings: u64,
}

impl Axis {
    /// A swing counts once it is long enough, if it goes the other way from the one before.
    fn travel(&mut self, by: i64, swing: u32) {
        self.travel = if by.signum() == -self.travel.signum() { by } else { self.travel.saturating_add(by) };
        if self.travel.unsigned_abs() >= swing.max(1).into() && self.travel.signum() != self.last_swing {
            (self.last_swing, self.swings) = (self.travel.signum(), self.swings + 1);
        }
    }
}

impl<K> Attempt<K> {
    pub fn new(step: Step<K>) -> Self {
        Self { step, count: 0, held_since: None, axes: Default::default() }
    }

    fn goal(&self, settings: &Settings) -> u64 {
        match self.step.action {
            Action::Mash(_, count) | Action::Shake(count) | Action::Wheel(_, count) => settings.demand(count.into()),
            Action::Hold(_, time) => settings.demand(time.0),
            Action::Timing(_, moment) => settings.allow(moment).0,
            Action::Down(_) | Action::Press(_) | Action::Click(_) => 1,
        }
    }

    fn grade(&self, context: &Context<'_, K>) -> Reaction {
        let (moment, settings) = (self.goal(context.settings), context.settings);
        let mut grades = settings.windows.into_iter().zip([Grade::Perfect, Grade::Good, Grade::Fair]);
        match grades.find(|(window, _)| context.elapsed.0.abs_diff(moment) <= settings.allow(*window).0) {
            Some((_, grade)) => Reaction::Passed(Some(grade)),
            None => Reaction::Failed(if context.elapsed.0 < moment { Failure::TooEarly } else { Failure::TooLate }),
        }
    }
}

impl<K: PartialEq + Send + Sync> Challenge<K> for Attempt<K> {
    fn limit(&self) -> Millis {
        self.step.limit
    }

    fn begin(&mut self, context: &Context<'_, K>) {
        if let Action::Down(key) | Action::Hold(key, _) = &self.step.action {
            self.held_since = context.is_held(key).then_some(Millis(0));
        }
    }

    fn input(&mut self, input: &Input<K>, context: &Context<'_, K>) -> Reaction {
        match (&self.step.action, input) {
            (Action::Timing(key, _), Input::KeyDown(pushed)) if key == pushed => return self.grade(context),
            (Action::Hold(key, _), Input::KeyDown(moved) | Input::KeyUp(moved)) if key == moved => {
                self.held_since = context.is_held(key).then_some(context.elapsed);
                return Reaction::Taken;
            }
            (Action::Down(key) | Action::Press(key) | Action::Mash(key, _), Input::KeyDown(pushed))
                if key == pushed =>
            {
                self.count += 1
            }
            (Action::Click(button), Input::Click(pushed)) if button == pushed => self.count += 1,
            (Action::Wheel(direction, _), Input::Wheel(notches))
                if (*notches > 0) == (*direction == WheelDirection::Up) =>
            {
                self.count += u64::from(notches.unsigned_abs());
            }
            (Action::Shake(_), Input::MouseMove(x, y)) => {
                self.axes
                    .iter_mut()
                    .zip([x, y])
                    .for_each(|(axis, by)| axis.travel((*by).into(), context.settings.swing));
                self.count = self.axes[0].swings.max(self.axes[1].swings);
            }
            _ => return Reaction::Unwanted,
        }
        if self.count >= self.goal(context.settings) { Reaction::Passed(None) } else { Reaction::Taken }
    }

    fn passes_at(&self, settings: &Settings) -> Option<Millis> {
        let hold = if let Action::Hold(..) = self.step.action { self.goal(settings) } else { 0 };
        self.held_since.map(|since| Millis(since.0.saturating_add(hold)))
    }

    fn progress(&self, context: &Context<'_, K>) -> (u64, u64) {
        let value = match self.step.action {
            Action::Hold(..) => self.held_since.map_or(0, |since| context.elapsed.0 - since.0),
            Action::Timing(..) => context.elapsed.0,
            _ => self.count,
        };
        (value, self.goal(context.settings))
    }
}
