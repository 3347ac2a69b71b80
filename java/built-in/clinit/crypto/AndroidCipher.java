package clinit.crypto;

import java.nio.ByteBuffer;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.Security;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.MGF1ParameterSpec;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.CipherSpi;
import javax.crypto.IllegalBlockSizeException;
import javax.crypto.NoSuchPaddingException;
import javax.crypto.SecretKey;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PSource;
import javax.crypto.spec.SecretKeySpec;

/** One of the JDK's ciphers, with Android's defaults and the parameters that Android accepts. */
final class AndroidCipher extends CipherSpi {
    private static final int GCM_TAG_BITS = 128;
    private static final Pattern OAEP = Pattern.compile("OAEPWITH(SHA-?\\d+)ANDMGF1PADDING");

    private final String algorithm;
    private String mode = "ECB";
    private String padding;
    private Cipher cipher;

    /** {@code name} is in upper case, and has no mode or padding. */
    AndroidCipher(String name) throws NoSuchAlgorithmException {
        algorithm = PasswordKeys.serves(name) ? "AES" : name.equals("RC4") || name.equals("ARC4") ? "ARCFOUR" : name;
        mode = PasswordKeys.serves(name) ? "CBC" : mode;
        // With no padding named, the JDK's RSA would pad as PKCS #1 does.
        padding = algorithm.equals("RSA") || algorithm.equals("ARCFOUR") ? "NOPADDING" : "PKCS5PADDING";
    }

    static boolean serves(String name) {
        return Arrays.asList("AES", "RSA", "DES", "DESEDE", "BLOWFISH", "RC4", "ARC4", "ARCFOUR").contains(name) || PasswordKeys.serves(name);
    }

    private Cipher cipher() {
        try {
            return cipher == null ? select() : cipher;
        } catch (GeneralSecurityException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private Cipher select() throws NoSuchAlgorithmException, NoSuchPaddingException {
        return cipher = Cipher.getInstance(algorithm + "/" + mode + "/" + padding, Security.getProvider("SunJCE"));
    }

    @Override
    protected void engineSetMode(String name) {
        mode = name.toUpperCase(Locale.ROOT);
    }

    @Override
    protected void engineSetPadding(String name) throws NoSuchPaddingException {
        padding = name.toUpperCase(Locale.ROOT);
        try {
            select();
        } catch (NoSuchAlgorithmException unknownMode) {
            throw new NoSuchPaddingException(unknownMode.getMessage());
        }
    }

    @Override
    protected void engineInit(int operation, Key key, SecureRandom random) throws InvalidKeyException {
        try {
            engineInit(operation, key, (AlgorithmParameterSpec) null, random);
        } catch (InvalidAlgorithmParameterException missing) {
            throw new InvalidKeyException(missing.getMessage(), missing);
        }
    }

    @Override
    protected void engineInit(int operation, Key key, AlgorithmParameterSpec given, SecureRandom random)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        AlgorithmParameterSpec parameters = given;
        Matcher oaep = OAEP.matcher(padding);
        if (key instanceof PasswordKeys.Derived) {
            PasswordKeys.Derived derived = ((PasswordKeys.Derived) key).with(given);
            parameters = given instanceof IvParameterSpec ? given : new IvParameterSpec(derived.iv());
            key = derived;
        } else if (mode.equals("GCM") && given instanceof IvParameterSpec) {
            parameters = new GCMParameterSpec(GCM_TAG_BITS, ((IvParameterSpec) given).getIV());
        } else if (given == null && oaep.matches()) {
            // Android masks with the digest that is named, and the JDK always with SHA-1.
            String digest = oaep.group(1).replaceFirst("SHA-?", "SHA-");
            parameters = new OAEPParameterSpec(digest, "MGF1", new MGF1ParameterSpec(digest), PSource.PSpecified.DEFAULT);
        }
        // Android does not look at a secret key's algorithm, and apps often put the whole transformation there.
        boolean isSecret = key instanceof SecretKey && key.getEncoded() != null;
        cipher = null;
        cipher().init(operation, isSecret ? new SecretKeySpec(key.getEncoded(), algorithm) : key, parameters, random);
    }

    @Override
    protected void engineInit(int operation, Key key, AlgorithmParameters parameters, SecureRandom random)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        cipher().init(operation, key, parameters, random);
    }

    @Override
    protected int engineGetBlockSize() {
        return cipher().getBlockSize();
    }

    @Override
    protected int engineGetOutputSize(int length) {
        return cipher().getOutputSize(length);
    }

    @Override
    protected byte[] engineGetIV() {
        return cipher().getIV();
    }

    @Override
    protected AlgorithmParameters engineGetParameters() {
        return cipher().getParameters();
    }

    /** Only an export policy asks, and no JDK that clinit runs on has one by default. */
    @Override
    protected int engineGetKeySize(Key key) {
        return 0;
    }

    @Override
    protected void engineUpdateAAD(byte[] data, int offset, int length) {
        cipher().updateAAD(data, offset, length);
    }

    @Override
    protected void engineUpdateAAD(ByteBuffer data) {
        cipher().updateAAD(data);
    }

    @Override
    protected byte[] engineUpdate(byte[] input, int offset, int length) {
        return cipher().update(input, offset, length);
    }

    @Override
    protected int engineUpdate(byte[] input, int offset, int length, byte[] output, int outputOffset) throws ShortBufferException {
        return cipher().update(input, offset, length, output, outputOffset);
    }

    @Override
    protected byte[] engineDoFinal(byte[] input, int offset, int length) throws IllegalBlockSizeException, BadPaddingException {
        return input == null ? cipher().doFinal() : cipher().doFinal(input, offset, length);
    }

    @Override
    protected int engineDoFinal(byte[] input, int offset, int length, byte[] output, int outputOffset)
            throws ShortBufferException, IllegalBlockSizeException, BadPaddingException {
        return input == null ? cipher().doFinal(output, outputOffset) : cipher().doFinal(input, offset, length, output, outputOffset);
    }

    @Override
    protected byte[] engineWrap(Key key) throws IllegalBlockSizeException, InvalidKeyException {
        return cipher().wrap(key);
    }

    @Override
    protected Key engineUnwrap(byte[] wrapped, String keyAlgorithm, int type) throws InvalidKeyException, NoSuchAlgorithmException {
        return cipher().unwrap(wrapped, keyAlgorithm, type);
    }
}
