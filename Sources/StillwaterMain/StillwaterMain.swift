import Foundation

#if INTERPOSED
  import StillwaterCommand
#else
  import StillwaterCore
#endif

@main
enum StillwaterMain {
  static func main() async {
    let arguments = Array(CommandLine.arguments.dropFirst())
    #if INTERPOSED
      await Command.perform(arguments)
    #else
      guard arguments == ["doctor"] else {
        refuse(
          """
          Only `stillwater doctor` works here. The rest needs Linux, and the package's `Interposition` trait. On a \
          Mac, run it in a container, as docs/ios.md shows.
          """)
      }
      guard #available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *) else {
        refuse("Simulations need macOS 15.4 or later.")
      }
      let checkup = await Checkup()
      print(checkup.text)
      exit(checkup.isHealthy ? 0 : 2)
    #endif
  }

  private static func refuse(_ message: String) -> Never {
    FileHandle.standardError.write(Data("error: \(message)\n".utf8))
    exit(2)
  }
}
