package version

import "runtime/debug"

// String returns the module's version, which Go derives from the tag or the
// commit, or "(devel)" where the build recorded none.
func String() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
