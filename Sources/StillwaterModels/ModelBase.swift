import StillwaterRuntime

/// A model that needs nothing but its handle to begin with.
class ModelBase {
  final let run: RunHandle

  required init(run: RunHandle) {
    self.run = run
  }
}
