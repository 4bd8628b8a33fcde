//! What the page asks for.

use std::time::Duration;

use serde::Deserialize;

use crate::api::{MAX_TIMEOUT, Result};
use crate::solve::Limit;
use crate::verify::Options;

#[derive(Deserialize)]
pub struct Request {
    pub job: Job,
    /// Rules, or pairs of functions.
    pub text: String,
    options: Choices,
}

#[derive(Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
pub enum Job {
    Check,
    /// Of what starts on this line. It is a job of its own, so that no verdict waits for it.
    Repair {
        line: usize,
    },
    Generalize,
    Convert,
    Optimize {
        module: String,
    },
    Cpp,
    Lit,
    PullRequest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Choices {
    /// Empty for the default.
    widths: String,
    seconds: f64,
    undef_inputs: bool,
    poison_inputs: bool,
}

impl Request {
    pub fn timeout(&self) -> Result<Duration> {
        match Duration::try_from_secs_f64(self.options.seconds) {
            Ok(time) if !time.is_zero() => Ok(time.min(MAX_TIMEOUT)),
            _ => Err("the time limit must be a number of seconds above zero".into()),
        }
    }

    pub fn options(&self) -> Result<Options> {
        let Choices { undef_inputs, poison_inputs, .. } = self.options;
        let widths = Some(self.options.widths.trim()).filter(|list| !list.is_empty());
        let widths = widths.map(str::parse).transpose();
        Ok(Options {
            limit: Limit::Time(self.timeout()?),
            widths: widths.map_err(|why| format!("in the option Widths: {why}"))?,
            undef_inputs,
            poison_inputs,
            ..Options::default()
        })
    }
}
