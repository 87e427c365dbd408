/// Adds a row to the trace of the caller's run, if it is in one that wants it.
@available(Stillwater 1, *)
func trace(_ text: @autoclosure () -> String) {
  guard let timeline: Timeline = Timeline.current, timeline.wantsTrace else { return }
  timeline.note(text())
}
