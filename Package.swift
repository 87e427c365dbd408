// swift-tools-version: 6.2
import PackageDescription

let whenInterposed: BuildSettingCondition = .when(platforms: [.linux], traits: ["Interposition"])
let interposed: [SwiftSetting] = [.define("INTERPOSED", whenInterposed)]

let package: Package = Package(
  name: "Stillwater",
  products: [
    .library(name: "Stillwater", targets: ["Stillwater"]),
    .library(name: "StillwaterDispatch", targets: ["StillwaterDispatch"]),
    .library(name: "StillwaterHTTP", targets: ["StillwaterHTTP"]),
  ],
  traits: [
    .trait(
      name: "Interposition",
      description: "On Linux, capture Dispatch, sleeps and clocks by defining their symbols."),
    .default(enabledTraits: ["Interposition"]),
  ],
  targets: [
    .target(name: "StillwaterDispatch"),
    .target(name: "StillwaterSearch"),
    .target(name: "CInterpose", cSettings: [.define("STILLWATER_INTERPOSED", whenInterposed)]),
    .target(
      name: "StillwaterCore",
      dependencies: ["CInterpose", "StillwaterDispatch", "StillwaterSearch"],
      swiftSettings: interposed),
    .target(
      name: "Stillwater", dependencies: ["StillwaterCore", "StillwaterDispatch"],
      swiftSettings: interposed),
    .target(name: "StillwaterHTTP", dependencies: ["Stillwater"], swiftSettings: interposed),

    .executableTarget(name: "Tour", dependencies: ["Stillwater"], swiftSettings: interposed),
    .executableTarget(
      name: "Benchmarks", dependencies: ["Stillwater", "StillwaterHTTP", "BugCorpus"],
      swiftSettings: interposed),

    .target(
      name: "TestSupport", dependencies: ["Stillwater"], path: "Tests/TestSupport",
      swiftSettings: interposed),
    .executableTarget(
      name: "FailingSuite", dependencies: ["Stillwater", "StillwaterHTTP", "TestSupport"],
      path: "Tests/FailingSuite", swiftSettings: interposed),
    .target(
      name: "BugCorpus", dependencies: ["Stillwater"], path: "Tests/BugCorpus",
      swiftSettings: interposed),
    .testTarget(name: "SearchTests", dependencies: ["StillwaterSearch"]),
    .testTarget(
      name: "SimulationTests", dependencies: ["Stillwater", "BugCorpus", "TestSupport"],
      exclude: ["Golden"],
      swiftSettings: interposed),
    .testTarget(
      name: "DoublesTests", dependencies: ["Stillwater", "TestSupport"], swiftSettings: interposed),
    .testTarget(
      name: "HTTPTests", dependencies: ["StillwaterHTTP", "TestSupport"], swiftSettings: interposed),
  ]
)
