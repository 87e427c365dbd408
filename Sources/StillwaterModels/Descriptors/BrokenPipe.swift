import CInterpose
import Glibc
import StillwaterRuntime

/// The signal of a write whose reader has gone, which by default ends the process.
enum BrokenPipe {
  static func raise(writingTo name: String, in run: RunHandle) {
    var blocked = sigset_t()
    pthread_sigmask(SIG_BLOCK, nil, &blocked)
    guard stillwater_is_fatal_signal(SIGPIPE), sigismember(&blocked, SIGPIPE) == 0 else {
      Glibc.raise(SIGPIPE)
      return
    }
    let writer = Party(run.caller, "wrote after the other end had closed", .here)
    run.stop(
      with: .fatalSignal(
        "SIGPIPE", cause: "a write to \(name) raised", by: writer,
        cure: "Send with `MSG_NOSIGNAL`, or call `signal(SIGPIPE, SIG_IGN)`, and handle `EPIPE`."))
  }
}
