package com.android.build.api.variant;

import com.android.build.api.artifact.Artifacts;
import org.gradle.api.artifacts.Configuration;

public interface Variant {
    String getName();

    String getBuildType();

    Artifacts getArtifacts();

    Configuration getRuntimeConfiguration();

    Configuration getCompileConfiguration();
}
