//! Prints the results of iterators, enums, slices, overflow checks and unwinding.

use std::collections::BTreeMap;
use std::hint::black_box;

enum Token {
    Number(i64),
    Word(String),
    Gap,
}

fn token(text: &str) -> Token {
    match text.parse() {
        Ok(number) => Token::Number(number),
        Err(_) if text.is_empty() => Token::Gap,
        Err(_) => Token::Word(text.chars().rev().map(|c| c.to_ascii_uppercase()).collect()),
    }
}

fn mix(a: u32, b: u32) -> u64 {
    let (x, y) = (a as i32, b as i32);
    let parts = [
        a.checked_add(b).map_or(1, u64::from),
        x.checked_div(y).map_or(2, |quotient| quotient as u64),
        x.saturating_sub(y).unsigned_abs().into(),
        (a.rotate_left(9) & b | !a & a.swap_bytes()).into(),
        (x.clamp(-5, 900).rem_euclid(8) + x.cmp(&y) as i32) as u64,
        (a.leading_zeros() * 4 / 2 + u32::from((a as u8).is_ascii_digit())).into(),
        ((u128::from(a) * u128::from(u64::MAX - u64::from(b))) >> 64) as u64,
        (f64::from(x) * -0.5).abs() as u64,
    ];
    parts.iter().fold(0, |hash: u64, part| (hash ^ part).wrapping_mul(0x100_0000_01b3))
}

#[unsafe(no_mangle)]
pub extern "C" fn run() {
    let edges = black_box([0, 1, 7, 48, 255, 256, 0x7fff_ffff, 0x8000_0000, u32::MAX]);
    let mut hashes: Vec<u64> = edges.iter().flat_map(|&a| edges.map(|b| mix(a, b))).collect();
    println!("{:x?}", hashes.chunks(9).map(|row| row.iter().fold(0, |a, b| a ^ b)).collect::<Vec<_>>());
    hashes.retain(|hash| hash % 3 != 0);
    println!("{:?}", hashes.windows(2).filter(|pair| pair[0] < pair[1]).count());

    let mut counts = BTreeMap::new();
    for text in black_box("12 één  -7 two 12 één").split(' ') {
        let key = match token(text) {
            Token::Number(number) => (number * 4).to_string(),
            Token::Word(word) => word,
            Token::Gap => continue,
        };
        *counts.entry(key).or_insert(0u8) += 1;
    }
    println!("{counts:?}");
    println!("{}", std::panic::catch_unwind(|| hashes[black_box(hashes.len())]).is_err());
}
