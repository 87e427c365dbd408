// swift-tools-version: 6.2
import PackageDescription

// This package has never heard of Stillwater. `stillwater test` finds the race in it.
let package: Package = Package(
  name: "SignIn",
  targets: [.target(name: "SignIn"), .testTarget(name: "SignInTests", dependencies: ["SignIn"])]
)
