// swift-tools-version: 6.2
import PackageDescription

// `.ci/check-command` runs the command on this package, many of whose tests are meant to fail.
let package: Package = Package(
  name: "CommandFixture",
  targets: [
    .target(name: "CLockFree"),
    .testTarget(name: "Corpus", dependencies: ["CLockFree"]),
    .target(name: "Bitmap"),
    .target(name: "App", dependencies: ["Bitmap"]),
    .testTarget(name: "Behaviour", dependencies: ["App"]),
  ]
)
