package clinit.hotfix;

import android.util.Base64;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.X509EncodedKeySpec;

/**
 * Checks a bundle's signature, before anything reads it as an archive. The archive's comment is the signature in
 * hexadecimal, and then four digits that give the comment's length. The signature covers every byte before it.
 */
final class Signatures {
    private static final int LENGTH_DIGITS = 4;

    private Signatures() {}

    static void verify(File bundle, String publicKey) throws IOException, GeneralSecurityException, Rejection {
        Signature verifier = Signature.getInstance("SHA256withRSA");
        verifier.initVerify(parseKey(publicKey));
        RandomAccessFile file = new RandomAccessFile(bundle, "r");
        try {
            int commentLength = Integer.parseInt(lastText(file, LENGTH_DIGITS), 16);
            byte[] signature = Io.fromHex(lastText(file, commentLength).substring(0, commentLength - LENGTH_DIGITS));
            feed(verifier, file, file.length() - commentLength);
            if (!holds(verifier, signature)) {
                throw new Rejection("the bundle is signed with another key, or has been changed since it was signed");
            }
        } catch (NumberFormatException notHexadecimal) {
            throw unsigned();
        } finally {
            file.close();
        }
    }

    private static PublicKey parseKey(String text) throws Rejection {
        try {
            return KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(Base64.decode(text, Base64.DEFAULT)));
        } catch (GeneralSecurityException | RuntimeException failure) {
            throw new Rejection("the key is not the Base64 of an RSA public key in X.509 form");
        }
    }

    private static String lastText(RandomAccessFile file, int length) throws IOException, Rejection {
        if (length < LENGTH_DIGITS || length > file.length()) {
            throw unsigned();
        }
        byte[] bytes = new byte[length];
        file.seek(file.length() - length);
        file.readFully(bytes);
        return new String(bytes, "ISO-8859-1");
    }

    private static void feed(Signature verifier, RandomAccessFile file, long length) throws IOException, SignatureException {
        byte[] buffer = new byte[Io.BUFFER_SIZE];
        file.seek(0);
        for (long left = length; left > 0; left -= buffer.length) {
            int count = (int) Math.min(left, buffer.length);
            file.readFully(buffer, 0, count);
            verifier.update(buffer, 0, count);
        }
    }

    /** Some providers throw for a signature of the wrong length. */
    private static boolean holds(Signature verifier, byte[] signature) {
        try {
            return verifier.verify(signature);
        } catch (SignatureException malformed) {
            return false;
        }
    }

    private static Rejection unsigned() {
        return new Rejection("the bundle is damaged: it does not end in a signature");
    }
}
