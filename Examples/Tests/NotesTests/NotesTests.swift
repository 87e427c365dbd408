import Foundation
import Notes
import Stillwater
import Synchronization
import Testing

/// The app is killed, or its phone loses power, anywhere in its work. When it is launched again, it has every note that it had saved.
@Suite struct NotesTests {
  private func writeCrashAndRelaunch(on sim: Simulation, bug: PlantedBug?) async throws {
    let (phone, folder) = (sim.host("phone"), URL(filePath: "/tmp/notes-example"))
    let written = ["milk", "call the vet", "stamps"]
    let saved = Mutex(0)
    try await phone.run {
      try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
      sync()
    }

    sim.crashAnywhere(phone, sim.choose(from: [.kill, .powerLoss]))
    do {
      try await phone.run {
        let store = try NoteStore(in: folder, bug: bug)
        for note in written {
          try store.add(note)
          saved.withLock { $0 += 1 }
        }
      }
    } catch is Simulation.HostCrashed {}

    phone.restart()
    let notes = try await phone.run { try NoteStore(in: folder, bug: bug).notes }
    #expect(written.starts(with: notes) && notes.count >= saved.withLock { $0 })
  }

  @Test(.explored) func noSavedNoteIsLost() async throws {
    try await writeCrashAndRelaunch(on: .current, bug: nil)
  }

  @Test(.ownProcess, arguments: PlantedBug.allCases) func onlyASearchFindsIt(_ bug: PlantedBug)
    async throws
  {
    await simulate { try await writeCrashAndRelaunch(on: $0, bug: bug) }
    let outcome = await Explorer().run { try await writeCrashAndRelaunch(on: $0, bug: bug) }
    #expect(try #require(outcome.failure).description.contains("Host phone"))
  }
}
