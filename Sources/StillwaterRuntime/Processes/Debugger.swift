import CInterpose

package enum Debugger {
  /// As it was when first asked, since the answer takes a look at a file.
  package static let isAttached: Bool = stillwater_is_debugged()
}
