import StillwaterRuntime

/// A model that needs nothing but its handle to begin with.
class ModelBase {
  final let run: RunHandle

  required init(run: RunHandle) {
    self.run = run
  }
}

extension RunHandle {
  func model<Family: Model>(_ family: Family.Type) -> Family {
    unsafeDowncast(model(ofType: family), to: family)
  }

  func modelIfUsed<Family: Model>(_ family: Family.Type) -> Family? {
    existingModel(ofType: family).map { unsafeDowncast($0, to: family) }
  }
}
