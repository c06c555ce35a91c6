use crate::{check, check_stuck};

#[test]
fn an_option_runs_its_script_or_jumps_or_goes_on() {
    let story = "# A\n1. Script\n    Ran.\n2. Far away\n3. [Link](#far-away)\n4. Nothing\n\nAfter.\n### Far Away\nFar.";
    let steps = "talk A / choose 1 / talk A / choose 2 / talk A / choose \"Link\" / talk A / choose 4";
    check("", story, steps, &["Ran.", "After.", "Far.", "Far.", "After."]);
    check_stuck("", story, "talk A / cancel", "cannot be cancelled");
}

#[test]
fn a_one_after_a_blank_line_starts_a_new_list() {
    check("", "# A\n1. a\n1. b\n\n3、c\n\n1。d\n    D.", "talk A / choose 3 / choose 1", &["D."]);
}

#[test]
fn conditions_once_and_cancel_need_no_indentation() {
    let story = "# A\n1. Rich\n- `gold > 0`\n    Rich.\n2. Beg\n- once\n- cancel\n    [Give]: gold\n\nAfter.";
    check("", story, "talk A / cancel / talk A / choose 1", &["After.", "Rich.", "After."]);
    check_stuck("", story, "talk A / choose 1", "not offered");
    check_stuck("", story, "talk A / choose 2 / talk A / cancel", "cannot be cancelled");
}

#[test]
fn a_jump_inside_a_call_keeps_the_way_back() {
    let story = "# A\n[Call]: p\nBack.\n[q](gold == 0)\nEnd.\n### p\n[JumpTo]: r\n### r\nR.\n[Stop]\nNever.\n### q\nQ.\n[JumpTo]: #q";
    check("", story, "talk A", &["R.", "Back.", "Q.", "End."]);
}

#[test]
fn a_call_that_is_the_last_step_may_recur() {
    check("", "# A\n- if `gold < 3000`\n    [Give]: gold\n    [Call]: A", "talk A / assert gold == 3000", &[]);
}

#[test]
fn operators_bind_as_documented_and_assignments_clamp() {
    let story =
        "# A\n`1 + 2 * 3 - -1` `7 % -2` `not 1 > 2 and true || false` `9223372036854775807 + 1`\n[Set]: n *= 9\n`n`";
    check(r#"variables: {"n": Int(start: 2, max: 5)}"#, story, "talk A", &["8 1 true 9223372036854775807", "5"]);
}

#[test]
fn dividing_by_zero_is_a_fault_unless_it_is_never_evaluated() {
    check("", "# A\n- if `gold == 0 or 1 / gold > 0`\n    Fine.", "talk A", &["Fine."]);
    check_stuck("", "# A\n`1 / gold`", "talk A", "divided by zero");
    check_stuck("", "# A\n1. Take `1 % gold`", "talk A", "divided by zero");
}

#[test]
fn a_count_may_come_first_and_a_whole_name_has_none() {
    let fields = r#"items: {"key 2": Item(), "key": Item()}"#;
    check(fields, "# A\n[Give]: key 2\n[Give]: 3 key\n[Give]: \"key\" `key + 1`\n`key 2` `key`", "talk A", &["1 7"]);
}

#[test]
fn a_shop_sells_what_can_be_paid_for_and_held_and_buys_at_half_price() {
    let fields = r#"variables: {"gold": Int(start: 25)}, items: {"tea": Item(max: 1, price: 10), "gem": Item(start: 1, price: 9), "ox": Item()}"#;
    let story =
        "# A\n| Shop | Price |\n| - | - |\n| tea | - |\n| ox | 20 |\n# B\n| Shop (buy only) | Price |\n| tea | 1 |";
    check(fields, story, "talk A / buy tea / sell gem / leave / assert gold == 19 and tea and not gem", &[]);
    check_stuck(fields, story, "talk A / buy tea / buy tea", "hold any more");
    check_stuck(fields, story, "talk A / buy tea / buy ox", "cannot pay");
    check_stuck(fields, story, "talk A / buy ox / sell ox", "does not buy");
    check_stuck(fields, story, "talk B / sell gem", "does not buy");
}

#[test]
fn a_lost_battle_with_no_branch_is_game_over_and_fleeing_needs_one() {
    check("", "# A\n[Battle]: rat\nWon.", "talk A / battle win / talk A / battle lose / gameover", &["Won."]);
    check_stuck("", "# A\n[Battle]: rat", "talk A / battle flee", "no fleeing");
}

#[test]
fn rolls_are_forced_by_position_and_an_empty_share_never_comes_up() {
    let story = "# A\n[Random]\n- 0%\n    Never.\n- 70%\n    Often.\n\nAfter.";
    check("", story, "talk A / roll 2 / talk A / roll 0", &["Often.", "After.", "After."]);
    check_stuck("", story, "talk A / roll 1", "cannot come up");
}

#[test]
fn the_host_is_asked_each_opaque_condition_where_it_is_tested() {
    let story = "# A\n- needs: $door.open?\n\n1. Pet\n    - `$dog`\n2. Feed\n    - `$cat`\n    Fed.";
    check("", story, "talk A / assume false / talk A / assume true / assume false / assume true / choose 2", &["Fed."]);
    check_stuck("", story, "talk A / assume true / assume false / assume true / choose 1", "not offered");
}

#[test]
fn a_chain_that_never_pauses_is_stopped() {
    check_stuck("", "# A\n[JumpTo]: A", "talk A", "million steps");
}
