import StillwaterRuntime

// The models need interposition, so their module is not built without it. Only this file names it.
#if INTERPOSED
  import StillwaterModels
#endif

@available(Stillwater 1, *)
extension CaptureSetup {
  /// Returns what is wrong, if capture or the models cannot work.
  static func installWithModels() -> String? {
    #if INTERPOSED
      if let problem = Models.install() { return problem }
    #endif
    return install()
  }
}

@available(Stillwater 1, *)
extension Timeline {
  /// Runs `body` as the main thread's own code, so that the main actor is free while it waits.
  package func asMainThread(_ body: () -> Void) {
    #if INTERPOSED
      Models.asMainThread(of: handle, body)
    #else
      RealRunLoopWaits(on: self).watch(during: body)
    #endif
  }
}
