// On Apple's platforms this module is empty, and `os` is the system's.
#if os(Linux)
  @_exported import Foundation
  @_exported import StillwaterOS
#endif
