import Foundation

/// A point may come between the user's system call and its look at `errno`.
@inlinable
package func keepingErrno<Result>(_ body: () -> Result) -> Result {
  let saved = errno
  defer { errno = saved }
  return body()
}
