package clinit.crypto;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/** Two ways from a password to bytes, which the JDK uses only within its own algorithms. */
final class KeyDerivation {
    /** What the bytes are for, in RFC 7292. */
    static final int KEY = 1;
    static final int IV = 2;
    static final int MAC_KEY = 3;
    /** Of MD5, SHA-1 and SHA-256. */
    private static final int BLOCK = 64;

    private KeyDerivation() {}

    /** RFC 7292, appendix B.2. */
    static byte[] pkcs12(String digestName, char[] password, byte[] salt, int iterations, int purpose, int length) throws NoSuchAlgorithmException {
        MessageDigest digest = MessageDigest.getInstance(digestName);
        byte[] text = password.length == 0 ? new byte[0] : (new String(password) + "\0").getBytes(StandardCharsets.UTF_16BE);
        byte[] input = joined(repeatedToBlocks(salt), repeatedToBlocks(text));
        byte[] output = new byte[0];
        while (output.length < length) {
            byte[] hash = joined(repeatedToBlocks(new byte[] {(byte) purpose}), input);
            for (int round = 0; round < iterations; round++) {
                hash = digest.digest(hash);
            }
            output = joined(output, hash);
            for (int block = 0; block < input.length; block += BLOCK) {
                for (int i = BLOCK - 1, carry = 1; i >= 0; i--, carry >>>= 8) {
                    carry += (input[block + i] & 0xff) + (hash[i % hash.length] & 0xff);
                    input[block + i] = (byte) carry;
                }
            }
        }
        return Arrays.copyOf(output, length);
    }

    /** OpenSSL's {@code EVP_BytesToKey}, with MD5 and one round. */
    static byte[] openSsl(char[] password, byte[] salt, int length) throws NoSuchAlgorithmException {
        byte[] input = joined(new String(password).getBytes(StandardCharsets.ISO_8859_1), salt);
        byte[] output = new byte[0];
        for (byte[] hash = new byte[0]; output.length < length; output = joined(output, hash)) {
            hash = MessageDigest.getInstance("MD5").digest(joined(hash, input));
        }
        return Arrays.copyOf(output, length);
    }

    private static byte[] repeatedToBlocks(byte[] bytes) {
        byte[] repeated = new byte[(bytes.length + BLOCK - 1) / BLOCK * BLOCK];
        for (int i = 0; i < repeated.length; i++) {
            repeated[i] = bytes[i % bytes.length];
        }
        return repeated;
    }

    private static byte[] joined(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }
}
