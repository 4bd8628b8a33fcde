//! Z3 runs in a child process, one for each thread that needs it. So it can be stopped at any
//! moment, its memory is capped, and its crash costs one answer.
//!
//! The child is a fork, because a library cannot count on having a program of its own to start.
//! Z3 never runs in the parent, so the child inherits none of its locks in a held state.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_void};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use crate::solve::Stop;

/// What one Z3 process may allocate.
const MEMORY_MEGABYTES: u64 = 2048;
const STACK_BYTES: usize = 256 << 20;
/// The descriptor of the child's socket.
const CHANNEL: RawFd = 3;
/// Z3's exit status when it has no memory left.
const OUT_OF_MEMORY: i32 = 101;

struct Worker {
    pid: libc::pid_t,
    socket: UnixStream,
}

thread_local! {
    static WORKER: RefCell<Option<Worker>> = const { RefCell::new(None) };
}

/// What Z3 prints for an SMT-LIB script.
pub fn run(script: &str, time: Duration) -> Result<String, Stop> {
    let deadline = Instant::now() + time;
    let mut worker = match WORKER.take() {
        Some(worker) => worker,
        None => {
            Worker::start().map_err(|error| Stop::Failed(format!("cannot start Z3: {error}")))?
        }
    };
    let mut channel = Timed { socket: &mut worker.socket, deadline };
    match send(&mut channel, script.as_bytes()).and_then(|()| receive(&mut channel)) {
        Ok(reply) => {
            let reply = String::from_utf8_lossy(&reply).into_owned();
            if ["out of memory", "memory exceeded", "\"memout\""]
                .iter()
                .any(|sign| reply.contains(sign))
            {
                return Err(Stop::Memory);
            }
            WORKER.set(Some(worker));
            Ok(reply)
        }
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
            Err(Stop::Time)
        }
        Err(_) => Err(match worker.end() {
            status if libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == OUT_OF_MEMORY => {
                Stop::Memory
            }
            _ => Stop::Failed("Z3 crashed".into()),
        }),
    }
}

/// A socket on which nothing waits past the deadline.
struct Timed<'a> {
    socket: &'a mut UnixStream,
    deadline: Instant,
}

impl Timed<'_> {
    fn left(&self) -> io::Result<Option<Duration>> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(Some(left)) }
    }
}

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.set_read_timeout(self.left()?)?;
        self.socket.read(buffer)
    }
}

impl Write for Timed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.set_write_timeout(self.left()?)?;
        // SAFETY: the pointer and length are those of a slice. The flag keeps a dead child from
        // raising SIGPIPE here.
        let sent = unsafe {
            libc::send(
                self.socket.as_raw_fd(),
                bytes.as_ptr().cast(),
                bytes.len(),
                libc::MSG_NOSIGNAL,
            )
        };
        usize::try_from(sent).map_err(|_| io::Error::last_os_error())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn send(to: &mut impl Write, message: &[u8]) -> io::Result<()> {
    to.write_all(&[&message.len().to_ne_bytes(), message].concat())
}

fn receive(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = 0usize.to_ne_bytes();
    from.read_exact(&mut length)?;
    let mut message = vec![0; usize::from_ne_bytes(length)];
    from.read_exact(&mut message)?;
    Ok(message)
}

impl Worker {
    fn start() -> io::Result<Worker> {
        let (socket, theirs) = UnixStream::pair()?;
        let address_space =
            address_space_in_use().map(|used| used + ((2 * MEMORY_MEGABYTES) << 20));
        // SAFETY: the child never returns, and takes no lock of the parent's but the allocator's,
        // which `fork` leaves usable.
        unsafe {
            let parent = libc::getpid();
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => become_worker(theirs.as_raw_fd(), parent, address_space),
                pid => Ok(Worker { pid, socket }),
            }
        }
    }

    /// Ends the child, and gives its wait status.
    fn end(&mut self) -> i32 {
        let (pid, mut status) = (std::mem::take(&mut self.pid), 0);
        if pid != 0 {
            // SAFETY: the child has not been waited for, so the id is still its own.
            unsafe {
                libc::kill(pid, libc::SIGKILL);
                while libc::waitpid(pid, &mut status, 0) == -1
                    && io::Error::last_os_error().kind() == ErrorKind::Interrupted
                {}
            }
        }
        status
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
    }
}

fn address_space_in_use() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmSize:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

/// # Safety
/// Only for a child directly after `fork`: it closes descriptors that others own.
unsafe fn become_worker(socket: RawFd, parent: libc::pid_t, address_space: Option<u64>) -> ! {
    // SAFETY: plain system calls, on pointers to locals.
    unsafe {
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        if libc::getppid() != parent {
            libc::_exit(0);
        }
        // A pipe or a lock that stayed open here would outlive its owner's use of it.
        libc::dup2(socket, CHANNEL);
        let null = libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        for standard in 0..CHANNEL {
            libc::dup2(null, standard);
        }
        #[cfg(target_os = "linux")]
        let closed = libc::syscall(libc::SYS_close_range, CHANNEL + 1, u32::MAX, 0) == 0;
        #[cfg(not(target_os = "linux"))]
        let closed = false;
        if !closed {
            (CHANNEL + 1..4096).for_each(|descriptor| _ = libc::close(descriptor));
        }
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGSEGV, libc::SIGBUS] {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        if let Some(bytes) = address_space {
            // Z3's own cap misses what its libraries allocate. This fails under a lower limit.
            libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes });
        }
        // Z3 recurses on deep terms, and the forking thread's stack may be small.
        let (mut attributes, mut thread) = std::mem::zeroed();
        libc::pthread_attr_init(&mut attributes);
        libc::pthread_attr_setstacksize(&mut attributes, STACK_BYTES);
        if libc::pthread_create(&mut thread, &attributes, serve, std::ptr::null_mut()) == 0 {
            libc::pthread_join(thread, std::ptr::null_mut());
        } else {
            serve(std::ptr::null_mut());
        }
        libc::_exit(0)
    }
}

extern "C" fn serve(_: *mut c_void) -> *mut c_void {
    // SAFETY: `become_worker` opened the descriptor for this function alone.
    let mut socket = unsafe { UnixStream::from_raw_fd(CHANNEL) };
    z3::set_global_param("memory_max_size", &MEMORY_MEGABYTES.to_string());
    let mut is_open = true;
    while is_open {
        // A fresh context for each script, so that no answer depends on earlier ones. It is made
        // while the parent has other work.
        is_open = z3::with_z3_config(&z3::Config::new(), || answer(&mut socket).is_ok());
    }
    std::ptr::null_mut()
}

fn answer(socket: &mut UnixStream) -> io::Result<()> {
    let script = CString::new(receive(socket)?)?;
    let context = z3::Context::thread_local();
    // SAFETY: the context is alive, and Z3 keeps the reply until the next call on it.
    let reply = unsafe {
        CStr::from_ptr(z3_sys::Z3_eval_smtlib2_string(context.get_z3_context(), script.as_ptr()))
    };
    send(socket, reply.to_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: Duration = Duration::from_secs(600);

    #[test]
    fn a_crash_costs_one_answer() {
        assert_eq!(run("(check-sat)", LONG).unwrap().trim(), "sat");
        let pid = WORKER.with_borrow(|worker| worker.as_ref().unwrap().pid);
        // SAFETY: the process is this thread's child.
        unsafe { libc::kill(pid, libc::SIGKILL) };
        assert_eq!(run("(check-sat)", LONG), Err(Stop::Failed("Z3 crashed".into())));
        assert_eq!(run("(assert false)(check-sat)", LONG).unwrap().trim(), "unsat");
    }

    #[test]
    fn running_out_of_memory_costs_one_answer() {
        let cap = || run("(get-option :memory_max_size)", LONG).unwrap();
        assert_eq!(cap().trim(), MEMORY_MEGABYTES.to_string());
        // A lower cap is reached sooner, and goes with the process that reached it.
        let huge = "(set-option :memory_max_size 60)
            (declare-const a (_ BitVec 4096))(declare-const b (_ BitVec 4096))
            (assert (= (bvmul a b) (bvudiv (bvnot a) b)))
            (check-sat-using qfbv)(get-info :reason-unknown)";
        assert_eq!(run(huge, LONG), Err(Stop::Memory));
        assert_eq!(cap().trim(), MEMORY_MEGABYTES.to_string());
    }

    #[test]
    fn the_deadline_ends_a_search_without_a_limit_of_its_own() {
        let factoring = "(declare-const a (_ BitVec 128))(declare-const b (_ BitVec 128))
            (assert (distinct (bvmul (bvudiv a b) b) (bvsub a (bvurem a b))))
            (assert (distinct (bvmul a (bvadd b a)) (bvadd (bvmul a b) (bvmul a a) (bvurem a b))))
            (check-sat)";
        assert_eq!(run(factoring, Duration::from_millis(50)), Err(Stop::Time));
        assert_eq!(run("(check-sat)", LONG).unwrap().trim(), "sat");
    }
}
