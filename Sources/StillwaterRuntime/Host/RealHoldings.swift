import StillwaterKernel

/// What a run holds for real between two steps, and so what other runs may have to wait for.
@available(Stillwater 1, *)
struct RealHoldings {
  private let run: Run

  init(of run: Run) {
    self.run = run
  }

  var isEmpty: Bool {
    !run.parking.steps.contains(where: Self.holdsSomething) && !run.ledger.hasDebt
      && run.modelIfUsed(LockModel.self)?.keptLocks.isEmpty != false
  }

  private static func holdsSomething(_ step: Parking.ParkedStep) -> Bool {
    step.agent.heldLanes.contains { $0.counterpart != nil && $0.kind != .globalQueue }
      || !step.worker.points.pointee.holds.isEmpty || step.agent.initializerDepth > 0
  }
}
