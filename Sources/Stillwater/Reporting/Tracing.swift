/// Adds a row to the trace of the caller's run, if it is in one that wants it.
@available(Stillwater 1, *)
func trace(_ text: @autoclosure () -> String) {
  guard let run: Run = Run.current, run.wantsTrace else { return }
  run.note(text())
}
