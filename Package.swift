// swift-tools-version: 6.2
import PackageDescription

let whenInterposed: BuildSettingCondition = .when(platforms: [.linux], traits: ["Interposition"])

// Tests need `Synchronization`. A package has one set of floors, which must be the app's.
let testingFloors: String = "macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2"

let settings: [SwiftSetting] = [
  .enableExperimentalFeature("AvailabilityMacro=Stillwater 1:\(testingFloors)")
]

// Only the capture layer, the ways to the models and the workers, one stand-in for XCTest and the tests may ask how work is captured.
let knowingCapture: [SwiftSetting] = settings + [.define("INTERPOSED", whenInterposed)]

// Tests are built in debug, and so are their dependencies. These modules are synchronous but for
// one sleep, so optimizing them changes no schedule.
//
// Compiling a module as a whole leaves one dependency file, which is named for the module, and Swift
// Build looks for one that is named for the first source file. So each of these modules begins with
// `About/<module>.swift`. That is tested only on Linux, so the portable mode compiles file by file.
let optimized: [SwiftSetting] = [
  .unsafeFlags(["-O"]),
  .unsafeFlags(
    ["-whole-module-optimization", "-disable-batch-mode", "-num-threads", "2"], whenInterposed),
  // A parked step is found by its frame pointer, which Swift Build would let the optimizer reuse.
  .unsafeFlags(["-Xcc", "-fno-omit-frame-pointer"], whenInterposed),
]

// With interposition, each exclusivity check goes through our own hook for variables, and the
// engine's would be a fifth of a run. The portable mode, which CI also tests, keeps them.
let unchecked: [SwiftSetting] = [.unsafeFlags(["-enforce-exclusivity=unchecked"], whenInterposed)]

// `stillwater test` sets this, and has the compiler put a call before each use of memory. The engine defines those
// calls, and leaves them out of its own code.
let isInstrumented: Bool = Context.environment["STILLWATER_INSTRUMENTED"] == "1"

func withoutCalls(passedBy option: String) -> [String] {
  ["memory-accesses", "atomics", "memintrinsics"].flatMap { [option, "-tsan-instrument-\($0)=0"] }
}

let engine: [SwiftSetting] =
  optimized + unchecked + (isInstrumented ? [.unsafeFlags(withoutCalls(passedBy: "-Xllvm"))] : [])
let engineInC: [CSetting] =
  [.define("STILLWATER_INTERPOSED", whenInterposed), .unsafeFlags(["-O2"])]
  + (isInstrumented
    ? [.define("STILLWATER_INSTRUMENTED"), .unsafeFlags(withoutCalls(passedBy: "-mllvm"))] : [])

// The models and the workers are written for Linux alone, and only interposition leads to them.
func ifInterposed(_ name: String) -> [Target.Dependency] {
  #if os(Linux)
    [.target(name: name, condition: .when(platforms: [.linux], traits: ["Interposition"]))]
  #else
    []
  #endif
}

let package: Package = Package(
  name: "Stillwater",
  // The floors of StillwaterDispatch, which needs `Duration`.
  platforms: [.macOS(.v13), .iOS(.v16), .tvOS(.v16), .watchOS(.v9), .visionOS(.v1)],
  products: [
    .library(name: "Stillwater", targets: ["Stillwater"]),
    .library(name: "StillwaterDispatch", targets: ["StillwaterDispatch"]),
    .library(name: "StillwaterHTTP", targets: ["StillwaterHTTP"]),
    .library(name: "StillwaterOS", targets: ["StillwaterOS"]),
    .executable(name: "stillwater", targets: ["StillwaterMain"]),
  ],
  traits: [
    .trait(
      name: "Interposition",
      description: "On Linux, capture Dispatch, sleeps and clocks by defining their symbols."),
    .default(enabledTraits: ["Interposition"]),
  ],
  targets: [
    .target(name: "StillwaterDispatch"),
    .target(name: "StillwaterSearch", swiftSettings: engine),
    .target(
      name: "StillwaterKernel", dependencies: ["StillwaterSearch"],
      swiftSettings: engine),
    .target(
      name: "CInterpose",
      cSettings: engineInC),
    .target(
      name: "StillwaterRuntime",
      dependencies: ["CInterpose", "StillwaterDispatch", "StillwaterKernel", "StillwaterSearch"],
      swiftSettings: knowingCapture + engine),
    .target(
      name: "StillwaterCore",
      dependencies: ["StillwaterDispatch", "StillwaterRuntime", "StillwaterSearch"]
        + ifInterposed("StillwaterModels"),
      swiftSettings: knowingCapture),
    .target(
      name: "Stillwater",
      dependencies: [
        "StillwaterCore", "StillwaterDispatch", "StillwaterKernel", "StillwaterRuntime",
        "StillwaterSearch",
      ] + ifInterposed("StillwaterWorkers"),
      swiftSettings: knowingCapture),
    .target(
      name: "StillwaterHTTP",
      dependencies: ["Stillwater", "StillwaterRuntime"],
      swiftSettings: settings),

    .executableTarget(
      name: "StillwaterMain", dependencies: ["StillwaterCore"] + ifInterposed("StillwaterCommand"),
      swiftSettings: knowingCapture),
    .executableTarget(name: "Tour", dependencies: ["Stillwater"], swiftSettings: settings),
    .testTarget(name: "PortableTests", dependencies: ["Stillwater"], swiftSettings: knowingCapture),
  ]
)

#if os(Linux)
  package.targets += [
    .target(
      name: "StillwaterModels",
      dependencies: [
        "CInterpose", "StillwaterDispatch", "StillwaterKernel", "StillwaterRuntime",
        "StillwaterSearch",
      ],
      swiftSettings: engine),
    .target(
      name: "StillwaterWorkers",
      dependencies: ["CInterpose", "StillwaterCore", "StillwaterRuntime", "StillwaterSearch"],
      swiftSettings: settings),
    .target(
      name: "StillwaterCommand",
      dependencies: [
        "CInterpose", "StillwaterCore", "StillwaterDispatch", "StillwaterRuntime",
        "StillwaterSearch", "StillwaterWorkers",
      ],
      plugins: ["PackEngine"]),
    .plugin(name: "PackEngine", capability: .buildTool()),
    .systemLibrary(name: "AppleModuleNames"),
    .target(name: "StillwaterOS", dependencies: ["AppleModuleNames"]),

    .executableTarget(
      name: "Benchmarks",
      dependencies: ["StillwaterHTTP", "BugCorpus", "ExampleCluster", "TestSupport"],
      exclude: ["Go"], swiftSettings: settings),
    .target(name: "ExampleCluster", path: "Examples/Sources/ReplicatedLog"),

    .target(
      name: "TestSupport", dependencies: ["Stillwater"], path: "Tests/TestSupport",
      swiftSettings: knowingCapture),
    .executableTarget(
      name: "FailingSuite",
      dependencies: ["BugCorpus", "Stillwater", "StillwaterHTTP", "TestSupport"],
      path: "Tests/FailingSuite", swiftSettings: knowingCapture),
    .executableTarget(
      name: "GeneratedPrograms", dependencies: ["Stillwater", "StillwaterSearch", "TestSupport"],
      path: "Tests/GeneratedPrograms", swiftSettings: settings),
    .target(
      name: "BugCorpus", dependencies: ["StillwaterHTTP"], path: "Tests/BugCorpus",
      exclude: ["README.md"], swiftSettings: knowingCapture),
    .systemLibrary(name: "CEventFiles", path: "Tests/CEventFiles"),
    .testTarget(name: "SearchTests", dependencies: ["StillwaterSearch"]),
    .testTarget(name: "KernelTests", dependencies: ["StillwaterKernel"]),
    .testTarget(
      name: "SimulationTests",
      dependencies: ["StillwaterHTTP", "BugCorpus", "CEventFiles", "TestSupport"],
      exclude: ["Golden", "StoredTokens"],
      swiftSettings: knowingCapture),
    .testTarget(
      name: "DoublesTests", dependencies: ["Stillwater", "TestSupport"],
      swiftSettings: knowingCapture),
    .testTarget(
      name: "HTTPTests", dependencies: ["StillwaterHTTP", "TestSupport"],
      swiftSettings: knowingCapture),
    .testTarget(name: "CommandTests", dependencies: ["Stillwater", "StillwaterCommand"]),
    .testTarget(
      name: "OSTests", dependencies: ["Stillwater", "StillwaterOS", "TestSupport"],
      swiftSettings: knowingCapture),
  ]
#else
  // The product is there on every system, so that a manifest which names it needs no condition.
  package.targets.append(.target(name: "StillwaterOS", exclude: ["Locks", "Logging"]))
#endif

// `.ci/run` sets this. A flag would make its `swift test` another command than the one that users run.
if Context.environment["STILLWATER_STRICT"] == "1" {
  for target in package.targets where ![.system, .plugin].contains(target.type) {
    if target.name == "CInterpose" {
      target.cSettings = engineInC + [.treatAllWarnings(as: .error)]
    } else {
      target.swiftSettings = (target.swiftSettings ?? []) + [.treatAllWarnings(as: .error)]
    }
  }
}
