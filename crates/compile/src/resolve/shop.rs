//! Shop tables, in this language's form and in RPG Maker's.

use storyproof_diagnostic::Code;
use storyproof_story::*;
use storyproof_syntax::{Fragment, key};

use super::Resolver;

const FORM: &str =
    "a shop begins `| Shop | Price |` or `| Shop (buy only) | Price |`, and its rows are `| item | price |`";

pub fn cells(row: Fragment<'_>) -> Vec<Fragment<'_>> {
    let row = row.strip_prefix('|').unwrap_or(row);
    row.strip_suffix('|').unwrap_or(row).split(&['|']).collect()
}

/// The item that a row `kind|id|name|price` names, and its label.
pub fn numbered_good<'s>(cells: &[Fragment<'s>]) -> Option<(Numbered, Fragment<'s>)> {
    let [kind, id, label, _] = *cells else { return None };
    let table = *Table::GOODS.get(kind.number::<usize>()?)?;
    Some((Numbered { table, id: id.number()? }, label))
}

fn is_dashes(cell: &Fragment<'_>) -> bool {
    !cell.is_empty() && cell.text.chars().all(|c| matches!(storyproof_syntax::fold(c), '-' | ':' | '—' | '–'))
}

impl Resolver<'_> {
    pub(super) fn shop(&mut self, rows: &[Fragment<'_>]) -> Option<ShopId> {
        let header = cells(rows[0]);
        let buys = match (key(header[0].text).replace(' ', "").as_str(), header.len()) {
            ("shop", 2) => true,
            ("shop(buyonly)", 2) => false,
            ("shop", 4) => header[1].strip_prefix('P').is_none(),
            _ => {
                let help = format!("{FORM}; to show a table as text, begin each line with a backslash");
                return self.fail(rows[0].error(Code::BadShop, "this table is not a shop").help(help));
            }
        };
        let mut shop = Shop { goods: Vec::new(), buys };
        for &row in &rows[1..] {
            let cells = cells(row);
            let Some((item, price)) =
                (!cells.iter().all(is_dashes)).then(|| self.good(row, &cells, header.len())).flatten()
            else {
                continue;
            };
            if shop.goods.iter().any(|good| good.0 == item) {
                let message = format!("this shop lists `{}` already", self.story[item].name);
                self.diagnostics.push(row.error(Code::BadShop, message).help("remove one of the rows"));
            }
            shop.goods.push((item, price));
            let row = (ShopId::at(self.story.shops.len()), item);
            self.bindings.list_prices.extend(cells.last().is_some_and(is_dashes).then_some(row));
        }
        Some(self.story.add(shop))
    }

    fn good(&mut self, row: Fragment<'_>, cells: &[Fragment<'_>], columns: usize) -> Option<(VariableId, u32)> {
        let item = match (cells, numbered_good(cells)) {
            ([name, _], _) if columns == 2 => self.item(*name)?,
            (_, Some((number, label))) if columns == 4 => self.numbered(number, Some(label), row)?,
            _ => {
                let help = if columns == 2 {
                    FORM
                } else {
                    "a row is `kind|id|name|price`, with kind 0 for an item, 1 a weapon and 2 armor"
                };
                return self.fail(row.error(Code::BadShop, "this is not a row of the shop").help(help));
            }
        };
        let cell = cells[cells.len() - 1];
        let (price, message, help) = match is_dashes(&cell) {
            true => (
                self.story[item].price(),
                "has no price of its own",
                "write a price here, or give the item a `price` in world.ron",
            ),
            false => (cell.number(), "needs a whole number as its price", "write one, or `-` for the item's own price"),
        };
        let mistake = || cell.error(Code::BadShop, format!("`{}` {message}", self.story[item].name)).help(help).into();
        Some((item, self.ok(price.ok_or_else(mistake))?))
    }
}
