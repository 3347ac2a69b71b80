package com.android.build.api.variant;

import org.gradle.api.Action;

public interface AndroidComponentsExtension {
    default VariantSelector selector() {
        return new VariantSelector() {};
    }

    void onVariants(VariantSelector selector, Action<Variant> callback);
}
