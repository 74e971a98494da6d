//! Arms' names, made safe to print on one line.

use unicode_width::UnicodeWidthChar;

/// A wider name is cut short.
const MOST_COLUMNS: usize = 48;

/// Accents take no columns, so a name's characters are limited too.
const MOST_CHARACTERS: usize = 4 * MOST_COLUMNS;

/// A longer list of arms ends with the number left out.
const MOST_LISTED: usize = 10;

const LEFT_TO_RIGHT_MARK: char = '\u{200e}';

/// The names of the first arms. The others go by their numbers.
#[derive(Clone, Copy)]
pub(super) struct Names<'a>(pub(super) &'a [String]);

impl Names<'_> {
    pub(super) fn label(&self, arm: usize) -> String {
        let name = self.0.get(arm).map_or("", |name| name.trim());
        let mut characters = name.chars().filter(|&c| !is_direction_mark(c));
        let (mut label, mut columns) = (String::new(), 0);
        for character in characters.by_ref().take(MOST_CHARACTERS) {
            let breaks_line = character.is_control() || character.is_whitespace();
            label.push(if breaks_line { ' ' } else { character });
            columns += character.width().unwrap_or(1);
            if columns >= MOST_COLUMNS {
                break;
            }
        }
        // Otherwise the numbers that follow the name would join it, and be laid out backwards.
        if label.contains(is_right_to_left) {
            label.push(LEFT_TO_RIGHT_MARK);
        }
        match characters.next() {
            // Long prompts often begin alike, so the number tells them apart.
            Some(_) => format!("{label}… (arm {arm})"),
            None if columns == 0 => format!("arm {arm}"),
            None => label,
        }
    }

    pub(super) fn list(&self, arms: &[usize]) -> String {
        let listed = arms.iter().take(MOST_LISTED).map(|&arm| self.label(arm));
        let listed = listed.collect::<Vec<String>>().join(", ");
        match arms.len().saturating_sub(MOST_LISTED) {
            0 => listed,
            rest => format!("{listed} and {rest} more"),
        }
    }
}

/// Unicode's `Bidi_Control` characters, which can reverse the rest of a line.
fn is_direction_mark(character: char) -> bool {
    matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    )
}

/// The blocks that Unicode sets aside for scripts written from right to left.
fn is_right_to_left(character: char) -> bool {
    matches!(
        character,
        '\u{590}'..='\u{8ff}'
            | '\u{fb1d}'..='\u{fdff}'
            | '\u{fe70}'..='\u{fefc}'
            | '\u{10800}'..='\u{10fff}'
            | '\u{1e800}'..='\u{1efff}'
    )
}
