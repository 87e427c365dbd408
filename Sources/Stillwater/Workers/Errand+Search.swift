#if INTERPOSED
  import StillwaterRuntime
  import StillwaterWorkers

  extension Errand {
    /// Call it when the search of a whole test has ended.
    func review(_ outcome: Explorer.Outcome, with settings: RunSettings) {
      summarize { SearchSummary(outcome, with: settings, under: $0) }
      // Code that the command takes on may well be unsafe, and have damaged the heap as it failed.
      if orders != nil && outcome.failure != nil { spoilProcess() }
      if settings.wantsRealRun {
        conclude(.wantsRealRun)
      } else if tokenToConfirm != nil && outcome.failure?.report.finding.isFinal == false {
        // What was to be confirmed is never final, so such a failure is another.
        conclude(.confirmed)
      }
    }

    /// Call it for every search in a worker, a closure's too.
    func watch(_ settings: RunSettings) {
      settings.onSpoiledProcess = spoilProcess
      settings.reportCrash = { [self] report in
        summarize { orders in
          var summary = SearchSummary()
          summary.failure = SearchSummary.Failure(report, token: report.token ?? "", under: orders)
          return summary
        }
        let (line, isKnown) = (report.location, report.location.fileID.contains("/"))
        let location = Record.Location(
          fileID: isKnown ? line.fileID : "Unknown/Unknown.swift", filePath: line.filePath,
          line: line.line)
        crash(with: Record(comments: [report.textWithoutLocation], at: location))
      }
    }
  }
#endif
