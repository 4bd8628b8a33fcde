//! Float literals, with those that LLVM 23 adds.

use crate::ir::{Bits, Diagnostic, FloatKind};
use crate::syntax::cursor::{Cursor, Parsed};
use crate::syntax::lexer::TokenKind;

/// Gives nothing if what comes next is not a literal of this type.
pub fn literal(cursor: &mut Cursor<'_>, kind: FloatKind) -> Parsed<Option<Bits>> {
    let start = cursor.offset();
    let negative = cursor.eat('-');
    let is_signed = negative || cursor.eat('+');
    let token = cursor.advance();
    let digits = |skip: usize| u64::from_str_radix(&token.text[skip..], 16).ok();
    let double = match (token.kind, token.text.get(..3), kind) {
        (TokenKind::Decimal, ..) => {
            token.text.parse().ok().map(|value: f64| value.to_bits() | u64::from(negative) << 63)
        }
        (TokenKind::Word, ..) if is_signed => {
            let sign = u64::from(negative) << (kind.width() - 1);
            return Ok(named(cursor, token.text, kind).map(|it| Bits::new(kind.width(), sign | it)));
        }
        (TokenKind::Word, Some("f0x"), _) => {
            let is_whole = token.text.len() - 3 == kind.width() as usize / 4;
            return Ok(digits(3).filter(|_| is_whole).map(|it| Bits::new(kind.width(), it)));
        }
        (TokenKind::Hex, ..) if cursor.offset() == token.span.end && cursor.word().is_some() => {
            let message = "a hexadecimal fraction, which LLVM 23 adds, is not read; write the \
                           encoding, as in `f0x3FC00000`";
            return Err(Diagnostic::new(token.span.to(cursor.peek().span), message));
        }
        _ if negative => None,
        (TokenKind::Hex, Some("0xH"), FloatKind::Half)
        | (TokenKind::Hex, Some("0xR"), FloatKind::BFloat) => {
            return Ok(digits(3).filter(|&bits| bits <= 0xffff).map(|bits| Bits::new(16, bits)));
        }
        (TokenKind::Hex, ..) => digits(2),
        _ => None,
    };
    let inexact = || {
        let mut message = format!("a `{kind}` cannot hold this number exactly");
        if token.kind == TokenKind::Decimal {
            message += "; only LLVM 23 and later round it, so write the encoding after `f0x`";
        }
        Diagnostic::new(cursor.span_from(start), message)
    };
    double.map(|double| kind.narrow(double).ok_or_else(inexact)).transpose()
}

/// The encoding of `inf`, `qnan`, `nan(0x1)` or `snan(0x1)`, whose first word has been read.
fn named(cursor: &mut Cursor<'_>, word: &str, kind: FloatKind) -> Option<u64> {
    let infinity = ((1 << kind.exponent_bits()) - 1) << kind.fraction_bits();
    let quiet: u64 = 1 << (kind.fraction_bits() - 1);
    let mut payload = || {
        cursor.expect('(').ok()?;
        let digits = cursor.eat_kind(TokenKind::Hex)?.text;
        cursor.expect(')').ok()?;
        u64::from_str_radix(&digits[2..], 16).ok().filter(|&it| it < quiet)
    };
    let fraction = match word {
        "inf" => 0,
        "qnan" => quiet,
        "nan" => quiet | payload()?,
        "snan" => payload().filter(|&it| it != 0)?,
        _ => return None,
    };
    Some(infinity | fraction)
}
