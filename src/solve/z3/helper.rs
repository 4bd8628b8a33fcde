//! Z3 in a helper process, one for each thread that needs it. So it can be stopped at any moment,
//! its memory is capped, and its crash costs one answer.
//!
//! The helper is this same program, started with [`ARGUMENT`]. Requests and replies are lines of
//! JSON on its standard streams. It ends when its input does, so it never outlives its parent.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use serde::Serialize;

use super::{Finding, Reply, Request, library};
use crate::solve::Stop;
use crate::term::is_interrupted;

const ARGUMENT: &str = "--z3-helper";
/// The status with which Z3 ends its process, where it has no memory left to report that.
const OUT_OF_MEMORY: i32 = 101;
/// How long an interrupt may go unnoticed.
const PATIENCE: Duration = Duration::from_millis(100);

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

thread_local! {
    /// Starting a helper takes longer than most queries, so it is kept for the next.
    static IDLE: RefCell<Option<Helper>> = const { RefCell::new(None) };
}

struct Helper {
    process: Child,
    requests: Sender<Request>,
    replies: Receiver<Reply>,
}

/// For the start of a program's `main`: from now on Z3 runs in copies of this program. If this
/// process is such a copy, the call does not return.
pub fn use_z3_helpers() {
    if std::env::args_os().skip(1).eq([ARGUMENT]) {
        serve();
    }
    // On Linux, this link leads to the running program even after its file has been replaced.
    let link = Some(PathBuf::from("/proc/self/exe")).filter(|link| link.exists());
    if let Some(program) = link.or_else(|| std::env::current_exe().ok()) {
        PROGRAM.get_or_init(|| program);
    }
}

/// The program that serves as a helper, if there is one.
pub fn program() -> Option<&'static Path> {
    PROGRAM.get().map(PathBuf::as_path)
}

/// A helper that is not put back as idle is killed.
pub fn check(program: &Path, request: Request, time: Duration) -> Result<Reply, Stop> {
    let helper = IDLE.take().map_or_else(|| Helper::start(program), Ok);
    let mut helper = helper.map_err(|error| Stop::Failed(format!("cannot start Z3: {error}")))?;
    // If nobody takes the request, no reply comes either.
    _ = helper.requests.send(request);
    match helper.reply(time) {
        Ok(reply) => {
            IDLE.set((reply.finding != Finding::OutOfMemory).then_some(helper));
            Ok(reply)
        }
        Err(RecvTimeoutError::Timeout) => Err(Stop::Time),
        Err(RecvTimeoutError::Disconnected) => Err(match helper.end() {
            Some(OUT_OF_MEMORY) => Stop::Memory,
            _ => Stop::Failed("Z3 crashed".into()),
        }),
    }
}

impl Helper {
    fn start(program: &Path) -> io::Result<Helper> {
        let ((their_input, mut input), (output, their_output)) = (io::pipe()?, io::pipe()?);
        let mut command = Command::new(program);
        command.arg(ARGUMENT).stdin(their_input).stdout(their_output).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::arg0(&mut command, env!("CARGO_PKG_NAME"));
        let ((requests, inbox), (outbox, replies)) = (mpsc::channel(), mpsc::channel());
        let helper = Helper { process: command.spawn()?, requests, replies };
        // A pipe has no timeout, so a thread of its own waits on it.
        thread::Builder::new().spawn(move || {
            let mut lines = BufReader::new(output).lines();
            inbox.iter().try_for_each(|request: Request| {
                send(&mut input, &request).ok()?;
                outbox.send(serde_json::from_str(&lines.next()?.ok()?).ok()?).ok()
            })
        })?;
        Ok(helper)
    }

    fn reply(&self, mut time: Duration) -> Result<Reply, RecvTimeoutError> {
        loop {
            match self.replies.recv_timeout(time.min(PATIENCE)) {
                Err(RecvTimeoutError::Timeout) if time > PATIENCE && !is_interrupted() => {
                    time -= PATIENCE;
                }
                answer => return answer,
            }
        }
    }

    /// Ends the process, and gives its exit status if it had ended by itself.
    fn end(&mut self) -> Option<i32> {
        _ = self.process.kill();
        self.process.wait().ok()?.code()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.end();
    }
}

fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    to.write_all((serde_json::to_string(message)? + "\n").as_bytes())?;
    to.flush()
}

/// The whole life of a helper.
fn serve() -> ! {
    #[cfg(unix)]
    limit_resources();
    let (sender, requests) = mpsc::channel();
    let solving = thread::Builder::new().stack_size(library::STACK_BYTES).spawn(move || {
        // A panic must end the process too, or the parent would wait until its deadline.
        std::panic::set_hook(Box::new(|_| exit_at_once(1)));
        let requests = Mutex::new(requests);
        z3::set_global_param("memory_max_size", &super::MEMORY_MEGABYTES.to_string());
        // A new context for each request, so that no answer depends on earlier ones. It is made
        // while the parent has other work.
        while z3::with_z3_config(&z3::Config::new(), || answer(&requests)).is_some() {}
        exit_at_once(1)
    });
    if solving.is_ok() {
        // This thread keeps reading while Z3 works, and so notices at once if the parent is gone.
        let mut lines = io::stdin().lines().map_while(Result::ok);
        lines.try_for_each(|line| sender.send(serde_json::from_str(&line).ok()?).ok());
    }
    exit_at_once(0)
}

fn answer(requests: &Mutex<Receiver<Request>>) -> Option<()> {
    let request = requests.lock().ok()?.recv().ok()?;
    send(&mut io::stdout(), &library::check(&request, None)).ok()
}

/// An ordinary exit would run Z3's destructors under a thread that may still be solving.
fn exit_at_once(status: i32) -> ! {
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(status) }
}

/// Z3's own cap misses what its libraries allocate, and a crash should leave no core file.
#[cfg(unix)]
fn limit_resources() {
    let address_space = (2 * u64::from(super::MEMORY_MEGABYTES) + 512) << 20;
    for (resource, most) in [(libc::RLIMIT_CORE, 0), (libc::RLIMIT_AS, address_space)] {
        let most = libc::rlim_t::try_from(most).unwrap_or(libc::RLIM_INFINITY);
        // SAFETY: a plain system call. It fails, and does no harm, under a limit that is lower.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
    }
}
