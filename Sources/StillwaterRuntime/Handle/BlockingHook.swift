/// Performs a hook in which a step may wait for ever.
///
/// Dropping a step's frames leaks all that they hold, which for ours is the whole run. So when such a
/// step is abandoned, its wait ends as at a deadline, our frames return, and only the user's are dropped.
@available(Stillwater 1, *)
package func blockingHook<Result>(in run: RunHandle.Address, _ body: (RunHandle) -> Result)
  -> Result
{
  guard let result = withWayBack(in: run, body) else { Worker.abandonStep() }
  return result
}

@available(Stillwater 1, *)
@inline(never)
private func withWayBack<Result>(in address: Run.Address, _ body: (RunHandle) -> Result) -> Result?
{
  let run = Run.at(address)
  let worker = run.parking.worker
  worker?.hasWayBack = true
  let result = withExtendedLifetime(run) { body(run.handle) }
  worker?.hasWayBack = false
  return worker?.isAbandoned == true ? nil : result
}
