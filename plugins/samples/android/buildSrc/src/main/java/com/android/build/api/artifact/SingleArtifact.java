package com.android.build.api.artifact;

/** Each kind is a Kotlin object, which Java sees as a nested class with the field {@code INSTANCE}. */
public abstract class SingleArtifact {
    private SingleArtifact() {}

    public static final class APK extends SingleArtifact {
        public static final APK INSTANCE = new APK();
    }

    public static final class AAR extends SingleArtifact {
        public static final AAR INSTANCE = new AAR();
    }

    public static final class OBFUSCATION_MAPPING_FILE extends SingleArtifact {
        public static final OBFUSCATION_MAPPING_FILE INSTANCE = new OBFUSCATION_MAPPING_FILE();
    }
}
