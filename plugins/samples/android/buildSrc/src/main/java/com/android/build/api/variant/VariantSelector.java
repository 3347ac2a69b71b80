package com.android.build.api.variant;

public interface VariantSelector {
    default VariantSelector all() {
        return this;
    }
}
