//! Calls into Z3's library, in whichever process that happens.
//!
//! Z3's interpreter of SMT-LIB commands is not used, since it takes over Ctrl-C for the whole
//! process. Only the problem is text.

use std::ffi::CStr;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use z3::ast::{Ast, Bool};
use z3::{Context, Params, SatResult, Solver, StatisticsValue, Tactic};
use z3_sys::ErrorCode;

use super::{Finding, Reply, Request};
use crate::solve::Stop;

/// Z3 recurses on deep terms. Only the pages in use cost memory.
pub const STACK_BYTES: usize = 256 << 20;
/// How long Z3 has to notice that it was interrupted.
const GRACE: Duration = Duration::from_millis(200);

pub fn version() -> String {
    let [mut major, mut minor, mut build, mut revision] = [0; 4];
    // SAFETY: it only writes the four numbers.
    unsafe { z3_sys::Z3_get_version(&mut major, &mut minor, &mut build, &mut revision) };
    format!("{major}.{minor}.{build}")
}

/// For a program that has no helper. Z3 interrupts itself when the time is over. Where it is slow
/// to notice, its thread is left to end by itself.
pub fn check_in_this_process(request: Request, time: Duration) -> Result<Reply, Stop> {
    let (started, (sender, receiver)) = (Instant::now(), mpsc::channel());
    // A new thread has a new context, so no answer depends on earlier ones.
    let solving = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || _ = sender.send(check(&request, Some(time))))
        .map_err(|error| Stop::Failed(format!("cannot start Z3: {error}")))?;
    let reply = receiver.recv_timeout(time.saturating_add(GRACE));
    if reply == Err(RecvTimeoutError::Timeout) {
        return Err(Stop::Time);
    }
    _ = solving.join();
    match reply {
        Ok(Reply { finding: Finding::GaveUp(_), .. }) if started.elapsed() >= time => {
            Err(Stop::Time)
        }
        reply => reply.map_err(|_| Stop::Failed("Z3 crashed".into())),
    }
}

/// Answers in this thread's context, which must be new.
pub fn check(request: &Request, time: Option<Duration>) -> Reply {
    try_check(request, time).unwrap_or_else(|finding| Reply { finding, units: 0 })
}

fn try_check(request: &Request, time: Option<Duration>) -> Result<Reply, Finding> {
    let (assertions, probes) = parse(request)?;
    let tactics = request.tactics.iter().map(|name| Tactic::new(name));
    let tactic = tactics.rev().reduce(|rest, first| first.and_then(&rest));
    let solver = tactic.map_or_else(Solver::new, |tactic| tactic.solver());
    solver.set_params(&limits(request, time));
    last_call()?;
    for assertion in &assertions {
        solver.assert(assertion);
        last_call()?;
    }
    let result = solver.check();
    last_call()?;
    let units = match solver.get_statistics().value("rlimit count") {
        Some(StatisticsValue::UInt(count)) => count.into(),
        Some(StatisticsValue::Double(count)) => count as u64,
        None => 0,
    };
    let finding = match result {
        SatResult::Unsat => Finding::NoModel,
        SatResult::Sat => values(&solver, &probes).map_or(gave_up("no model"), Finding::Model),
        SatResult::Unknown => gave_up(&solver.get_reason_unknown().unwrap_or_default()),
    };
    Ok(Reply { finding, units })
}

/// The assertions, and `x = x` for each wanted `x`: the parser hands out nothing but assertions.
fn parse(request: &Request) -> Result<(Vec<Bool>, Vec<Bool>), Finding> {
    let probes = request.wanted.iter().map(|name| format!("(assert (= {name} {name}))\n"));
    let reader = Tactic::create_skip().solver();
    reader.from_string(request.problem.clone() + &probes.collect::<String>());
    last_call()?;
    let mut assertions = reader.get_assertions();
    let probes = assertions.split_off(assertions.len().saturating_sub(request.wanted.len()));
    Ok((assertions, probes))
}

fn limits(request: &Request, time: Option<Duration>) -> Params {
    let mut params = Params::new();
    params.set_bool("ctrl_c", false);
    params.set_u32("max_memory", request.megabytes);
    if let Some(units) = request.units {
        // To Z3, zero means no limit.
        params.set_u32("rlimit", units.max(1));
    }
    if let Some(time) = time {
        params.set_u32("timeout", u32::try_from(time.as_millis() + 1).unwrap_or(u32::MAX));
    }
    params
}

fn values(solver: &Solver, probes: &[Bool]) -> Option<Vec<String>> {
    if probes.is_empty() {
        return Some(Vec::new());
    }
    let model = solver.get_model()?;
    probes.iter().map(|probe| Some(model.eval(&probe.nth_child(0)?, true)?.to_string())).collect()
}

/// Whether the last call into Z3 went well. The `z3` crate does not tell.
fn last_call() -> Result<(), Finding> {
    let context = Context::thread_local();
    let raw = context.get_z3_context();
    // SAFETY: the context is alive, and Z3 keeps the message until the next call on it.
    unsafe {
        match z3_sys::Z3_get_error_code(raw) {
            ErrorCode::Ok => Ok(()),
            ErrorCode::MemoutFail => Err(Finding::OutOfMemory),
            code => {
                Err(gave_up(&CStr::from_ptr(z3_sys::Z3_get_error_msg(raw, code)).to_string_lossy()))
            }
        }
    }
}

fn gave_up(reason: &str) -> Finding {
    if ["out of memory", "memory exceeded", "memout"].iter().any(|sign| reason.contains(sign)) {
        return Finding::OutOfMemory;
    }
    Finding::GaveUp(reason.trim().chars().take(200).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::z3::MEMORY_MEGABYTES;

    const LONG: Duration = Duration::from_secs(600);
    const HARD: &str = "(declare-const a (_ BitVec 128))(declare-const b (_ BitVec 128))
        (assert (distinct (bvmul (bvudiv a b) b) (bvsub a (bvurem a b))))";

    fn request(problem: &str) -> Request {
        let (problem, tactics) = (problem.into(), vec!["qfbv".into()]);
        Request { problem, tactics, wanted: Vec::new(), units: None, megabytes: MEMORY_MEGABYTES }
    }

    fn finding(request: Request) -> Finding {
        check_in_this_process(request, LONG).unwrap().finding
    }

    #[test]
    fn a_model_has_the_wanted_values() {
        let problem = "(declare-const a (_ BitVec 8))(declare-const p Bool)
            (assert (and p (= (bvadd a #x01) #x00)))";
        let found = finding(Request { wanted: vec!["p".into(), "a".into()], ..request(problem) });
        assert_eq!(found, Finding::Model(vec!["true".into(), "#xff".into()]));
        assert_eq!(finding(request("(assert false)")), Finding::NoModel);
    }

    #[test]
    fn an_error_in_the_problem_voids_the_answer() {
        let found = finding(request("(assert false)(assert undeclared)"));
        assert!(matches!(&found, Finding::GaveUp(why) if why.contains("undeclared")), "{found:?}");
    }

    #[test]
    fn each_limit_ends_a_search() {
        assert_eq!(finding(Request { megabytes: 1, ..request(HARD) }), Finding::OutOfMemory);
        let counted = check_in_this_process(Request { units: Some(1000), ..request(HARD) }, LONG);
        assert!(matches!(counted, Ok(Reply { finding: Finding::GaveUp(_), units: 1000.. })));
        assert_eq!(check_in_this_process(request(HARD), Duration::ZERO), Err(Stop::Time));
    }
}
