package clinit.hotfix;

import android.content.pm.ApplicationInfo;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Arrays;

/** A folder with a bundle that is signed and is for this build, and with the files that are unpacked from it. */
final class StagedPatch {
    final File folder;
    final Bundle bundle;
    final Libraries libraries;
    final ResourceApk resources;

    StagedPatch(File folder, ApplicationInfo app, String publicKey) throws IOException, GeneralSecurityException, Rejection {
        this.folder = folder;
        bundle = new Bundle(bundleIn(folder), publicKey);
        InstalledBuild installed = new InstalledBuild(new File(app.sourceDir));
        if (!Arrays.equals(bundle.build, installed.digest())) {
            throw new Rejection(bundle + " is for another build of the app");
        }
        libraries = new Libraries(new File(folder, "lib"), bundle, installed, app);
        resources = new ResourceApk(new File(folder, "resources.apk"), bundle, installed);
    }

    /** Dalvik goes by a file's name. */
    static File bundleIn(File folder) {
        return new File(folder, "patch.zip");
    }

    void unpack() throws IOException {
        libraries.unpack();
        resources.write();
    }

    void verifyUnpacked() throws GeneralSecurityException, Rejection {
        if (!isIntact()) {
            throw new Rejection("the files of " + bundle + " have been changed since it was staged");
        }
    }

    boolean isIntact() throws GeneralSecurityException {
        try {
            return libraries.areIntact() && resources.isIntact();
        } catch (IOException unreadable) {
            return false;
        }
    }

    boolean hasSameBundleAs(StagedPatch other) throws IOException, GeneralSecurityException {
        return Arrays.equals(Io.digest(new FileInputStream(bundle.file)), Io.digest(new FileInputStream(other.bundle.file)));
    }
}
