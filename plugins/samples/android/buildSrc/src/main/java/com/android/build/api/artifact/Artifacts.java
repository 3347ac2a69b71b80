package com.android.build.api.artifact;

import org.gradle.api.provider.Provider;

public interface Artifacts {
    Provider<?> get(SingleArtifact type);
}
