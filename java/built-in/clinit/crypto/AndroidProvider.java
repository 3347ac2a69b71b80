package clinit.crypto;

import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.util.Locale;

/**
 * One of Android's security providers, {@code AndroidOpenSSL} or {@code BC}. The JDK's providers do the work, but for the
 * algorithms that Android runs otherwise or that only it has.
 */
@SuppressWarnings("deprecation") // The constructor that JDK 8 has.
public final class AndroidProvider extends Provider {
    private static final long serialVersionUID = 1;
    private static final String CONSCRYPT = "AndroidOpenSSL";
    private static final String BOUNCY_CASTLE = "BC";
    private static final String KEY_STORE = "AndroidKeyStore";

    private AndroidProvider(String name) {
        super(name, 1.0, "Android's " + name + ", as clinit provides it");
    }

    /** For the runtime, in the order of a device. */
    static Provider[] all() {
        return new Provider[] {new AndroidProvider(CONSCRYPT), new AndroidProvider(BOUNCY_CASTLE), new AndroidProvider(KEY_STORE)};
    }

    @Override
    public Service getService(String type, String algorithm) {
        String name = algorithm.toUpperCase(Locale.ROOT);
        if (getName().equals(KEY_STORE)) {
            return type.equals("KeyStore") && algorithm.equals(KEY_STORE) ? service(type, algorithm, AndroidProvider::refuseKeyStore) : null;
        }
        boolean isBouncyCastle = getName().equals(BOUNCY_CASTLE);
        switch (type) {
            case "Cipher":
                return AndroidCipher.serves(name) ? service(type, algorithm, () -> new AndroidCipher(name)) : null;
            case "KeyStore":
                return isBouncyCastle && name.equals("BKS") ? service(type, algorithm, BouncyKeyStore::new) : ofJdk(type, algorithm, isBouncyCastle);
            case "SecretKeyFactory":
                return PasswordKeys.serves(name) ? service(type, algorithm, () -> new PasswordKeys(name)) : ofJdk(type, algorithm, isBouncyCastle);
            case "SecureRandom":
                // Android's ignores a seed, where the JDK's would repeat its output.
                return name.equals("SHA1PRNG") ? ofJdk(type, algorithm, "NativePRNG") : null;
            default:
                return ofJdk(type, algorithm, true);
        }
    }

    private Service ofJdk(String type, String algorithm, boolean isServed) {
        return isServed ? ofJdk(type, algorithm, algorithm) : null;
    }

    private Service ofJdk(String type, String algorithm, String jdksName) {
        Service jdks = findInJdk(type, jdksName);
        return jdks == null ? null : new Service(this, type, algorithm, jdks.getClassName(), null, null) {
            @Override
            public Object newInstance(Object parameter) throws NoSuchAlgorithmException {
                return jdks.newInstance(parameter);
            }

            @Override
            public boolean supportsParameter(Object parameter) {
                return jdks.supportsParameter(parameter);
            }
        };
    }

    /** Null if none of the JDK's providers has it. Asking for them all would load them all. */
    private static Service findInJdk(String type, String algorithm) {
        for (String name : new String[] {"SUN", "SunJCE", "SunRsaSign", "SunEC", "SunJSSE"}) {
            Provider provider = Security.getProvider(name);
            Service service = provider == null ? null : provider.getService(type, algorithm);
            if (service != null) {
                return service;
            }
        }
        return null;
    }

    /** Its keys would be in the device's secure hardware. The exception is one that the JDK does not wrap. */
    private static Object refuseKeyStore() {
        throw new UnsupportedOperationException(KEY_STORE + ": clinit doesn't provide this part of Android");
    }

    private interface Maker {
        Object make() throws NoSuchAlgorithmException;
    }

    private Service service(String type, String algorithm, Maker maker) {
        return new Service(this, type, algorithm, getClass().getName(), null, null) {
            @Override
            public Object newInstance(Object parameter) throws NoSuchAlgorithmException {
                return maker.make();
            }
        };
    }
}
