# `clinit patch` finds the installer in a build by these names.
-keep class clinit.hotfix.** { *; }
