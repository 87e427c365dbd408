// swift-tools-version: 6.2
import PackageDescription

let seam: Target.Dependency = .product(name: "StillwaterDispatch", package: "Stillwater")
let stillwater: Target.Dependency = .product(name: "Stillwater", package: "Stillwater")
let stubs: Target.Dependency = .product(name: "StillwaterHTTP", package: "Stillwater")

// Each app is a module of its own, and depends on nothing but the dispatch seam.
let package: Package = Package(
  name: "Examples",
  dependencies: [.package(name: "Stillwater", path: "..")],
  targets: [
    .target(name: "Messages", dependencies: [seam]),
    .testTarget(name: "MessagesTests", dependencies: ["Messages", stillwater]),

    .target(name: "Store", dependencies: [seam]),
    .testTarget(name: "StoreTests", dependencies: ["Store", stillwater]),

    .target(name: "Towers"),
    .testTarget(name: "TowersTests", dependencies: ["Towers", stillwater, stubs]),

    .target(name: "Chat"),
    .testTarget(name: "ChatTests", dependencies: ["Chat", stillwater, stubs]),

    .target(name: "Weather"),
    .testTarget(name: "WeatherTests", dependencies: ["Weather", stillwater, stubs]),

    .target(name: "Ledger"),
    .testTarget(name: "LedgerTests", dependencies: ["Ledger", stillwater]),

    .target(name: "Notes"),
    .testTarget(name: "NotesTests", dependencies: ["Notes", stillwater]),

    .target(name: "ReplicatedLog"),
    .testTarget(name: "ReplicatedLogTests", dependencies: ["ReplicatedLog", stillwater]),

    .target(name: "Catalogue", dependencies: [seam]),
    .testTarget(
      name: "CatalogueTests", dependencies: ["Catalogue", stillwater, stubs],
      resources: [.process("Recordings")]),
  ]
)
