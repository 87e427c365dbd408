import Foundation

#if INTERPOSED
  import StillwaterCommand
#endif

@main
enum StillwaterMain {
  static func main() async {
    #if INTERPOSED
      await Command.perform(Array(CommandLine.arguments.dropFirst()))
    #else
      let message = """
        error: This command needs Linux, and the package's `Interposition` trait. On a Mac, run it in a container, \
        as docs/ios.md shows.

        """
      FileHandle.standardError.write(Data(message.utf8))
      exit(2)
    #endif
  }
}
