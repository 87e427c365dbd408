import Foundation

/// Why the command cannot do its job, as a sentence that says what to do.
struct Refusal: Error, Equatable {
  let message: String

  init(_ message: String) {
    self.message = message
  }
}

/// The `stillwater` command.
package enum Command {
  enum Status: Int32 {
    case foundNothing = 0
    case foundFailure = 1
    case couldNotFinish = 2
  }

  package static func perform(_ arguments: [String]) async -> Never {
    Descendants.keepTrack()
    do {
      switch arguments.first {
      case _ where arguments.contains("--help") || arguments.contains("-h"), "help":
        Console.print(Options.usage)
        end(with: .foundNothing)
      case "test":
        end(with: try await TestCommand(Options(parsing: arguments.dropFirst())).perform())
      case "doctor" where arguments.count == 1: end(with: await Doctor().perform())
      case "doctor": throw Refusal("`stillwater doctor` takes no options.")
      case let word?:
        throw Refusal("`\(word)` is no command. Try `stillwater test`, or `stillwater --help`.")
      case nil: throw Refusal("Say what to do.\n\n\(Options.usage)")
      }
    } catch {
      // What fails because of an interruption is no error.
      Interruption.giveWay()
      Console.complain((error as? Refusal)?.message ?? error.localizedDescription)
      end(with: .couldNotFinish)
    }
  }

  /// Ends this process, and every one that it has started.
  static func end(with status: Status) -> Never {
    Descendants.endAll()
    _exit(status.rawValue)
  }
}
