; Exceptions.

@kind = external constant ptr
@other_kind = external constant ptr
declare void @f(ptr)
declare void @g()
declare void @start(ptr initializes((0, 4)))
declare void @fill(ptr captures(none))
declare i32 @personality(...)
declare void @llvm.donothing()

; expect: proved
define i32 @src_cleanup_that_only_resumes(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define i32 @tgt_cleanup_that_only_resumes(ptr %p, i32 noundef %x) personality ptr @personality {
  call void @f(ptr %p)
  ret i32 0
}

; expect: refuted memory
define i32 @src_cleanup_is_lost(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  store i32 1, ptr %p
  resume { ptr, i32 } %e
}
define i32 @tgt_cleanup_is_lost(ptr %p, i32 noundef %x) personality ptr @personality {
  call void @f(ptr %p)
  ret i32 0
}

; expect: unsupported clauses
define i32 @src_handler_is_lost(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}
define i32 @tgt_handler_is_lost(ptr %p, i32 noundef %x) personality ptr @personality {
  call void @f(ptr %p)
  ret i32 0
}

; expect: refuted value
define i32 @src_handler_computes_otherwise(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %r = sdiv i32 %x, 2
  ret i32 %r
}
define i32 @tgt_handler_computes_otherwise(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %r = ashr i32 %x, 1
  ret i32 %r
}

; expect: proved
define i32 @src_handler_splits_a_store(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  store i16 257, ptr %p, align 1
  ret i32 1
}
define i32 @tgt_handler_splits_a_store(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %q
  ret i32 1
}

; expect: refuted effects
define i32 @src_exception_is_swallowed(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  resume { ptr, i32 } %e
}
define i32 @tgt_exception_is_swallowed(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 0
}

; expect: refuted effects
define i32 @src_selector_changes(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define i32 @tgt_selector_changes(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  %o = insertvalue { ptr, i32 } %e, i32 0, 1
  resume { ptr, i32 } %o
}

; expect: unsupported
define i32 @src_clause_changes(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @kind
  ret i32 1
}
define i32 @tgt_clause_changes(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @other_kind
  ret i32 1
}

; expect: refuted memory
define i32 @src_store_sinks_past_the_throw(ptr %p, i32 noundef %x) personality ptr @personality {
  store i32 1, ptr %p
  invoke void @g() memory(inaccessiblemem: readwrite) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define i32 @tgt_store_sinks_past_the_throw(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @g() memory(inaccessiblemem: readwrite) to label %fine unwind label %pad
fine:
  store i32 1, ptr %p
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; expect: proved
define i32 @src_all_is_caught(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}
define i32 @tgt_all_is_caught(ptr %p, i32 noundef %x) nounwind personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}

; expect: unsupported
define i32 @src_some_are_caught(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @kind
  ret i32 1
}
define i32 @tgt_some_are_caught(ptr %p, i32 noundef %x) nounwind personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @kind
  ret i32 1
}

; expect: refuted undefined-behaviour
define i32 @src_resume_under_nounwind(ptr %p, i32 noundef %x) personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  resume { ptr, i32 } %e
}
define i32 @tgt_resume_under_nounwind(ptr %p, i32 noundef %x) nounwind personality ptr @personality {
  invoke void @f(ptr %p) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  resume { ptr, i32 } %e
}

; expect: refuted value
define i32 @src_handler_reads_what_was_to_be_initialized(ptr %p, i32 noundef %x) personality ptr @personality {
  %slot = alloca i32
  store i32 5, ptr %slot
  invoke void @fill(ptr initializes((0, 4)) %slot) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %r = load i32, ptr %slot
  ret i32 %r
}
define i32 @tgt_handler_reads_what_was_to_be_initialized(ptr %p, i32 noundef %x) personality ptr @personality {
  %slot = alloca i32
  invoke void @fill(ptr initializes((0, 4)) %slot) to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %r = load i32, ptr %slot
  ret i32 %r
}

; expect: unsupported
define void @src_invoke_of_a_marker(ptr %q) personality ptr @personality {
  invoke void @llvm.donothing() to label %a unwind label %p
a:
  store i8 1, ptr %q
  ret void
p:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define void @tgt_invoke_of_a_marker(ptr %q) personality ptr @personality {
  invoke void @llvm.donothing() to label %a unwind label %p
a:
  store i8 2, ptr %q
  ret void
p:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; expect: unsupported clauses
define void @src_one_of_two_handlers_only_resumes() personality ptr @personality {
  invoke void @g() to label %a unwind label %p
a:
  invoke void @g() to label %b unwind label %q
b:
  ret void
p:
  %e = landingpad { ptr, i32 } catch ptr null
  resume { ptr, i32 } %e
q:
  %x = landingpad { ptr, i32 } catch ptr null
  ret void
}
define void @tgt_one_of_two_handlers_only_resumes() personality ptr @personality {
  call void @g()
  invoke void @g() to label %b unwind label %q
b:
  ret void
q:
  %x = landingpad { ptr, i32 } catch ptr null
  ret void
}

; expect: unsupported pass this pad
define i32 @src_handler_only_cleans_up() personality ptr @personality {
  invoke void @g() to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}
define i32 @tgt_handler_only_cleans_up() personality ptr @personality {
  invoke void @g() to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 1
}

; expect: unsupported initializes
define void @src_call_that_initializes_becomes_an_invoke() personality ptr @personality {
  %s = alloca i32
  store i32 7, ptr %s
  call void @start(ptr %s)
  ret void
}
define void @tgt_call_that_initializes_becomes_an_invoke() personality ptr @personality {
  %s = alloca i32
  store i32 7, ptr %s
  invoke void @start(ptr %s) to label %fine unwind label %pad
fine:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
