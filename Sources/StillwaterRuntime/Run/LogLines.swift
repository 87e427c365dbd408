import CInterpose

/// `StillwaterOS` offers each line of a log to this, if the program has it. Returns false outside a run.
@available(Stillwater 1, *)
@_cdecl("stillwater_take_log_line")
package func takeLogLine(_ line: UnsafePointer<CChar>) -> Bool {
  guard let timeline = Timeline.current else { return false }
  if timeline.wantsTrace { timeline.note("logs \(String(cString: line))") }
  return true
}
