//! The names that LLVM knows as functions of the C and C++ libraries. Those are not just any
//! function: one that is not modelled can be part of a proof, but not of a counterexample.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::ir::{AddressSpace, DataLayout, FloatKind, Type};

const NAMES: &str = "\
    abort abs access aligned_alloc atexit atof atoi atol atoll bcmp bcopy bzero calloc chmod chown \
    clearerr closedir ctermid exit fclose fdopen feof ferror fflush ffs ffsl ffsll fgetc fgetpos \
    fgets fileno fiprintf flockfile fls flsl flsll fopen fprintf fputc fputs fread free fscanf fseek \
    fseeko fsetpos fstat ftell ftello funlockfile fwrite getc getchar getenv gets gettimeofday htonl \
    htons iprintf isascii isdigit labs llabs lstat malloc memalign memccpy memchr memcmp memcpy \
    memmove mempcpy memrchr memset memset_pattern16 mkdir mktime ntohl ntohs open opendir pclose \
    perror popen posix_memalign pread printf putc putchar puts pwrite qsort read readlink realloc \
    reallocarray reallocf realpath remove rename rewind rmdir scanf setbuf setvbuf siprintf snprintf \
    sprintf sscanf stat stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup \
    strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr \
    strspn strstr strtod strtof strtok strtok_r strtol strtold strtoll strtoul strtoull strxfrm \
    system times tmpfile toascii uname ungetc unlink unsetenv utime valloc vfprintf vfscanf vprintf \
    vscanf vsnprintf vsprintf vsscanf wcslen write";

/// Each of these also has a form for `float` and one for `long double`.
const MATHEMATICS: &str = "\
    acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf exp exp10 exp2 expm1 \
    fabs fdim floor fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp log log10 log1p \
    log2 logb modf nan nearbyint nextafter pow remainder remquo rint round roundeven scalbln scalbn \
    sin sincos sinh sqrt tan tanh tgamma trunc";

/// C++'s `new` and `delete`, and what compilers call on their own.
const PREFIXES: [&str; 8] = ["_Znw", "_Zna", "_Zdl", "_Zda", "??2@", "??3@", "__cxa_", "__rust_"];

pub fn is_library_function(name: &str) -> bool {
    static WORDS: LazyLock<[FxHashSet<&str>; 2]> =
        LazyLock::new(|| [NAMES, MATHEMATICS].map(|list| list.split(' ').collect()));
    let [names, mathematics] = &*WORDS;
    let name = name.trim_matches('"');
    // This byte only tells the back end to leave the name as it is.
    let name = name.strip_prefix("\\01").unwrap_or(name);
    let variants = ["_chk", "_finite", "_unlocked"];
    let plain = variants.iter().find_map(|suffix| name.strip_suffix(suffix));
    let name = plain.map_or(name, |plain| plain.trim_start_matches('_'));
    names.contains(name)
        || mathematics.contains(name)
        || name.strip_suffix(['f', 'l']).is_some_and(|stem| mathematics.contains(stem))
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// The name for `double` of a function of `math.h`.
pub fn mathematical_stem(name: &str) -> Option<&'static str> {
    let stems = [Some(name), name.strip_suffix(['f', 'l'])];
    stems.into_iter().flatten().find_map(|stem| MATHEMATICS.split(' ').find(|&it| it == stem))
}

/// The result and then the parameters of the functions whose meaning a prover uses: `v`oid,
/// `p`ointer, `i`nt, `l`ong, long long (`q`), size_t (`z`), `x` for the float that the name
/// asks for, and `.` for any further.
fn prototype(name: &str) -> Option<&'static str> {
    Some(match name {
        "malloc" => "pz",
        "calloc" => "pzz",
        "free" => "vp",
        "memcpy" | "memmove" => "pppz",
        "memset" => "ppiz",
        "memcmp" | "bcmp" => "ippz",
        "strlen" => "zp",
        "strchr" | "strrchr" => "ppi",
        "stpcpy" | "strcat" | "strcpy" | "strstr" => "ppp",
        "strcmp" => "ipp",
        "puts" => "ip",
        "printf" => "ip.",
        "fprintf" | "sprintf" => "ipp.",
        "snprintf" => "ipzp.",
        "abs" | "ffs" => "ii",
        "labs" => "ll",
        "llabs" => "qq",
        "ffsl" => "il",
        "ffsll" => "iq",
        _ => match mathematical_stem(name)? {
            "copysign" | "fmin" | "fmax" | "pow" | "atan2" | "fmod" => "xxx",
            "ldexp" => "xxi",
            _ => "xx",
        },
    })
}

/// Whether a call with these types is one of the library's function. LLVM takes any other for a
/// function that only shares the name.
pub fn has_library_prototype<'a>(
    name: &str,
    result: &'a Type,
    arguments: impl IntoIterator<Item = &'a Type>,
    layout: &DataLayout,
) -> bool {
    let Some(prototype) = prototype(name) else { return false };
    let size_width = layout.index_width(AddressSpace(0));
    let fits = |letter, ty: &Type| match (letter, ty) {
        ('i', &Type::Int(width)) => width == 32 || width == 16 && size_width == 16,
        ('z', &Type::Int(width)) => width == size_width,
        ('p', ty) => *ty == Type::PTR,
        ('v', Type::Void) | ('l', Type::Int(32 | 64)) | ('q', Type::Int(64)) => true,
        ('x', ty) => {
            let suffix = mathematical_stem(name).and_then(|stem| name.strip_prefix(stem));
            let own = match ty.float_kind() {
                Some(FloatKind::Float) => "f",
                Some(FloatKind::Double) => "",
                Some(FloatKind::Extended | FloatKind::Quad) => "l",
                _ => return false,
            };
            suffix == Some(own) && ty == result
        }
        _ => false,
    };
    let mut types = [result].into_iter().chain(arguments);
    let mut fixed = prototype.trim_end_matches('.').chars();
    fixed.all(|letter| types.next().is_some_and(|ty| fits(letter, ty)))
        && (prototype.ends_with('.') || types.next().is_none())
}
