package clinit.crypto;

import java.security.InvalidAlgorithmParameterException;
import java.security.NoSuchAlgorithmException;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.KeySpec;
import java.util.Arrays;
import java.util.regex.Pattern;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactorySpi;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.PBEParameterSpec;

/** Bouncy Castle's schemes for AES with a password, such as {@code PBEWITHSHA256AND256BITAES-CBC-BC}. */
final class PasswordKeys extends SecretKeyFactorySpi {
    private static final Pattern NAME = Pattern.compile("PBEWITH(MD5|SHA|SHA-?1|SHA-?256)AND(128|192|256)BITAES-CBC-(BC|OPENSSL)");
    private static final int IV_SIZE = 16;

    private final String name;

    PasswordKeys(String name) {
        this.name = name;
    }

    static boolean serves(String name) {
        return name.startsWith("PBEWITH") && NAME.matcher(name).matches();
    }

    @Override
    protected SecretKey engineGenerateSecret(KeySpec spec) throws InvalidKeySpecException {
        if (!(spec instanceof PBEKeySpec)) {
            throw new InvalidKeySpecException("Invalid KeySpec");
        }
        PBEKeySpec given = (PBEKeySpec) spec;
        return new Derived(name, given.getPassword(), given.getSalt(), given.getIterationCount());
    }

    @Override
    protected KeySpec engineGetKeySpec(SecretKey key, Class<?> type) throws InvalidKeySpecException {
        throw new InvalidKeySpecException("Invalid KeySpec");
    }

    @Override
    protected SecretKey engineTranslateKey(SecretKey key) {
        return key;
    }

    /** A key whose salt may come later, with the cipher's parameters. */
    static final class Derived implements SecretKey {
        private static final long serialVersionUID = 1;

        private final String name;
        private final char[] password;
        private final byte[] salt;
        private final int iterations;

        Derived(String name, char[] password, byte[] salt, int iterations) {
            this.name = name;
            this.password = password;
            this.salt = salt;
            this.iterations = iterations;
        }

        Derived with(AlgorithmParameterSpec parameters) throws InvalidAlgorithmParameterException {
            if (salt != null) {
                return this;
            }
            if (!(parameters instanceof PBEParameterSpec)) {
                throw new InvalidAlgorithmParameterException("PBE requires PBE parameters to be set.");
            }
            return new Derived(name, password, ((PBEParameterSpec) parameters).getSalt(), ((PBEParameterSpec) parameters).getIterationCount());
        }

        byte[] iv() {
            return derive(KeyDerivation.IV);
        }

        @Override
        public byte[] getEncoded() {
            return salt == null ? null : derive(KeyDerivation.KEY);
        }

        private byte[] derive(int purpose) {
            int keySize = Integer.parseInt(name.replaceFirst(".*AND(\\d+)BIT.*", "$1")) / 8;
            try {
                if (name.endsWith("OPENSSL")) {
                    byte[] both = KeyDerivation.openSsl(password, salt, keySize + IV_SIZE);
                    return purpose == KeyDerivation.KEY ? Arrays.copyOf(both, keySize) : Arrays.copyOfRange(both, keySize, both.length);
                }
                String digest = name.contains("256AND") ? "SHA-256" : "SHA-1";
                return KeyDerivation.pkcs12(digest, password, salt, iterations, purpose, purpose == KeyDerivation.KEY ? keySize : IV_SIZE);
            } catch (NoSuchAlgorithmException impossible) {
                throw new IllegalStateException(impossible);
            }
        }

        @Override
        public String getAlgorithm() {
            return name;
        }

        @Override
        public String getFormat() {
            return "RAW";
        }
    }
}
