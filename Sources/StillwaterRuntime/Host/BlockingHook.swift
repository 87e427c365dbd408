/// Performs a hook in which a step may wait for ever.
///
/// Dropping a step's frames leaks all that they hold, which for ours is the whole run. So when such a
/// step is abandoned, its wait ends as at a deadline, our frames return, and only the user's are dropped.
@available(Stillwater 1, *)
func blockingHook<Result>(in run: Run.Address, _ body: (Run) -> Result) -> Result {
  guard let result: Result = withWayBack(in: run, body) else { Worker.abandonStep() }
  return result
}

@available(Stillwater 1, *)
@inline(never)
private func withWayBack<Result>(in address: Run.Address, _ body: (Run) -> Result) -> Result? {
  let run: Run = Run.at(address)
  let worker: Worker? = run.parking.worker
  worker?.hasWayBack = true
  let result: Result = body(run)
  worker?.hasWayBack = false
  return worker?.isAbandoned == true ? nil : result
}
