//! The circuits of the operations on bit-vectors. A word is its wires, the lowest bit first.

use super::circuit::{Circuit, Wire};
use crate::solve::{Budget, Stop};

pub type Word = Vec<Wire>;

pub fn inverted(word: &[Wire]) -> Word {
    word.iter().map(|&wire| !wire).collect()
}

pub fn resized(word: &[Wire], width: usize, fill: Wire) -> Word {
    word.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

pub fn sign(word: &[Wire]) -> Wire {
    word[word.len() - 1]
}

fn open_bits(word: &[Wire]) -> usize {
    word.iter().filter(|&&wire| wire > Wire::TRUE).count()
}

impl Circuit {
    pub fn bitwise(
        &mut self,
        a: &[Wire],
        b: &[Wire],
        gate: fn(&mut Circuit, Wire, Wire) -> Wire,
    ) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn any(&mut self, wires: &[Wire]) -> Wire {
        wires.iter().rev().fold(Wire::FALSE, |any, &wire| self.or(any, wire))
    }

    pub fn select(&mut self, condition: Wire, a: &[Wire], b: &[Wire]) -> Word {
        a.iter().zip(b).map(|(&a, &b)| self.mux(condition, a, b)).collect()
    }

    pub fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let differences = self.bitwise(a, b, Circuit::xor);
        !self.any(&differences)
    }

    pub fn carry_out(&mut self, a: &[Wire], b: &[Wire], carry: Wire) -> Wire {
        a.iter().zip(b).fold(carry, |carry, (&a, &b)| self.majority([a, b, carry]))
    }

    pub fn less(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        self.carry_out(&inverted(a), b, Wire::FALSE)
    }

    /// The sum and the carry out of it.
    pub fn add(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> (Word, Wire) {
        let mut sum = Word::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let half = self.xor(a, b);
            sum.push(self.xor(half, carry));
            carry = self.majority([a, b, carry]);
        }
        (sum, carry)
    }

    pub fn negate_if(&mut self, condition: Wire, word: &[Wire]) -> Word {
        // Negation flips the bits above the lowest one that is set.
        let mut set_below = Wire::FALSE;
        let flip = |&wire: &Wire| {
            let flips = self.and(condition, set_below);
            set_below = self.or(set_below, wire);
            self.xor(wire, flips)
        };
        word.iter().map(flip).collect()
    }

    pub fn multiply(&mut self, a: &[Wire], b: &[Wire], budget: &Budget) -> Result<Word, Stop> {
        let (a, b) = if open_bits(a) < open_bits(b) { (b, a) } else { (a, b) };
        let mut product = vec![Wire::FALSE; a.len()];
        let mut digits = b.to_vec();
        for shift in 0..a.len() {
            let digit = digits[shift];
            if digit == Wire::FALSE {
                continue;
            }
            self.charge(budget)?;
            // A run of ones in a constant is one subtraction, and one addition above it.
            let run = digits[shift..].iter().take_while(|&&wire| wire == Wire::TRUE).count();
            let subtract = run > 2 && digits.get(shift + run).is_none_or(|&end| end == Wire::FALSE);
            if subtract {
                digits[shift..shift + run].fill(Wire::FALSE);
                digits.iter_mut().skip(shift + run).take(1).for_each(|end| *end = Wire::TRUE);
            }
            let row: Word = a[..a.len() - shift]
                .iter()
                .map(|&wire| self.and(wire, digit).negated_if(subtract))
                .collect();
            let (sum, _) = self.add(&product[shift..], &row, Wire::FALSE.negated_if(subtract));
            product[shift..].copy_from_slice(&sum);
        }
        Ok(product)
    }

    /// Whether some bit `i` of `a` and some bit `j` of `b` are set with `i + j` at least the width.
    /// Otherwise the product is less than twice the range, and one more bit tells all.
    pub fn far_too_large(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let (mut high_set, mut found) = (Wire::FALSE, Wire::FALSE);
        for (&high, &low) in a.iter().rev().zip(b.iter().skip(1)) {
            high_set = self.or(high_set, high);
            let both = self.and(high_set, low);
            found = self.or(found, both);
        }
        found
    }

    /// The unsigned quotient and remainder, by long division.
    pub fn divide(&mut self, a: &[Wire], b: &[Wire], budget: &Budget) -> Result<[Word; 2], Stop> {
        let significant = b.iter().rposition(|&wire| wire != Wire::FALSE).map_or(0, |top| top + 1);
        let mut quotient = vec![Wire::FALSE; a.len()];
        let mut remainder = Word::new();
        for position in (0..a.len()).rev() {
            self.charge(budget)?;
            remainder.insert(0, a[position]);
            let (difference, no_borrow) = self.add(&remainder, &inverted(b), Wire::TRUE);
            let divisor_is_longer = self.any(&b[remainder.len()..]);
            quotient[position] = self.and(no_borrow, !divisor_is_longer);
            remainder = self.select(quotient[position], &difference, &remainder);
            // It is less than the divisor, unless that is zero.
            remainder.truncate(significant);
        }
        let remainder = resized(&remainder, a.len(), Wire::FALSE);
        if significant == a.len() {
            return Ok([quotient, remainder]);
        }
        let divides = self.any(b);
        Ok([quotient, self.select(divides, &remainder, a)])
    }

    pub fn shift_right(&mut self, a: &[Wire], amount: &[Wire], fill: Wire) -> Word {
        let stages = a.len().next_power_of_two().trailing_zeros() as usize;
        let mut word = a.to_vec();
        for (stage, &moves) in amount[..stages].iter().enumerate() {
            let moved = resized(&word[1 << stage..], a.len(), fill);
            word = self.select(moves, &moved, &word);
        }
        let too_far = self.any(&amount[stages..]);
        self.select(too_far, &vec![fill; a.len()], &word)
    }

    /// The count, in as few bits as it needs.
    pub fn count_ones(&mut self, wires: &[Wire]) -> Word {
        if wires.len() <= 1 {
            return wires.to_vec();
        }
        let bits = wires.len().ilog2() as usize + 1;
        let (low, high) = wires[1..].split_at(wires.len() / 2);
        let [low, high] =
            [low, high].map(|half| resized(&self.count_ones(half), bits, Wire::FALSE));
        self.add(&low, &high, wires[0]).0
    }

    pub fn trailing_zeros(&mut self, word: &[Wire]) -> Word {
        let bits = word.len().ilog2() + 1;
        let number = |value: usize| -> Word {
            (0..bits).map(|bit| Wire::FALSE.negated_if(value >> bit & 1 == 1)).collect()
        };
        let mut count = number(word.len());
        for (position, &wire) in word.iter().enumerate().rev() {
            count = self.select(wire, &number(position), &count);
        }
        count
    }
}
