//! Commands, as JSON or as the numbers that `tokens.ts` makes.

use towline_io::Token;
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::stage::Stage;

#[wasm_bindgen]
impl Stage {
    pub fn run(&mut self, command: &str) -> Result {
        Ok(self.stage.run_command(command)?)
    }

    /// Gives the text that tokens mean by `number`, and forgets those after it.
    pub fn set_word(&mut self, number: usize, word: String) {
        self.words.truncate(number);
        self.words.push(word);
    }

    /// Each token is its kind and its value. False if the command must be given as JSON.
    pub fn run_tokens(&mut self, numbers: &[f64]) -> bool {
        let pairs = numbers.as_chunks().0.iter();
        let mut tokens = pairs.map_while(|&[kind, value]| {
            Some(match kind as u8 {
                0 => Token::Null,
                1 => Token::Flag(value != 0.0),
                2 => Token::Number(value),
                3 => Token::Text(self.words.get(value as usize)?),
                4 => Token::List(value as usize),
                _ => Token::Object(value as usize),
            })
        });
        self.stage.run_tokens(&mut tokens)
    }

    /// A name for an entity that is given none. It is that of its handle, which is never used twice.
    pub fn next_name(&self) -> String {
        format!("#{}", self.stage.scene().next_node())
    }
}
