// This module's public names and their meanings are Apple's, so they follow neither our naming nor our rule that each has a comment.
// A comment here says what a type is for, and what differs.
//
// On Apple's platforms this module is empty, and `os` is the system's.
#if os(Linux)
  @_exported import Foundation
  @_exported import StillwaterOS
#endif
