import StillwaterRuntime

// The runtime's names that nearly every file of the modules above this one needs.

@available(Stillwater 1, *)
package typealias Timeline = StillwaterRuntime.Timeline
package typealias SourceLine = StillwaterRuntime.SourceLine
@available(Stillwater 1, *)
package typealias Finding = StillwaterRuntime.Finding
