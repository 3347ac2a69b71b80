package clinit.system.app;

import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.Signature;
import android.content.pm.SigningInfo;
import android.util.Log;
import clinit.system.Members;
import clinit.system.Phone;
import clinit.system.res.Archives;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The certificates that an APK is signed with. Its signatures are not verified. */
final class Signatures {
    private static final byte[] BLOCK_MAGIC = "APK Sig Block 42".getBytes(StandardCharsets.US_ASCII);
    private static final int SCHEME_2 = 0x7109871a;
    private static final int SCHEME_3 = 0xf05368c0;
    private static final int END_OF_DIRECTORY = 0x06054b50;
    private static final int END_SIZE = 22;
    @SuppressWarnings("deprecation")
    private static final int OLD_FLAG = PackageManager.GET_SIGNATURES;

    private Signatures() {}

    static void addTo(PackageInfo info, String apk, int flags) {
        Signature[] signatures = of(apk);
        if ((flags & OLD_FLAG) != 0) {
            Members.set(info, "signatures", signatures);
        }
        if (Phone.LEVEL >= 28 && (flags & PackageManager.GET_SIGNING_CERTIFICATES) != 0 && signatures.length > 0) {
            String details = Phone.LEVEL >= 33 ? "android.content.pm.SigningDetails" : "android.content.pm.PackageParser$SigningDetails";
            info.signingInfo = Members.create(SigningInfo.class, Members.<Object>create(details, signatures, 2));
        }
    }

    /** Empty if the file is not signed, or is no APK. */
    private static Signature[] of(String apk) {
        try {
            List<Signature> found = ofSigningBlock(apk);
            return (found.isEmpty() ? ofJar(apk) : found).toArray(new Signature[0]);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException damage) {
            Log.w("clinit", "Cannot read the signatures of " + apk + ": " + damage);
            return new Signature[0];
        }
    }

    /** Schemes 2 and 3 are pairs of an id and a value, in a block that lies before the archive's directory. */
    private static List<Signature> ofSigningBlock(String apk) throws IOException {
        ByteBuffer file;
        try (RandomAccessFile open = new RandomAccessFile(apk, "r")) {
            file = open.getChannel().map(FileChannel.MapMode.READ_ONLY, 0, open.length()).order(ByteOrder.LITTLE_ENDIAN);
        }
        int end = file.limit() - END_SIZE;
        while (file.getInt(end) != END_OF_DIRECTORY) {
            end--;
        }
        int magic = file.getInt(end + 16) - BLOCK_MAGIC.length;
        if (magic < 8 || !part(file, magic, BLOCK_MAGIC.length).equals(ByteBuffer.wrap(BLOCK_MAGIC))) {
            return new ArrayList<>();
        }
        int pairsSize = file.getInt(magic - 8) - 8 - BLOCK_MAGIC.length;
        for (ByteBuffer pairs = part(file, magic - 8 - pairsSize, pairsSize); pairs.hasRemaining(); ) {
            ByteBuffer pair = take(pairs, (int) pairs.getLong());
            int id = pair.getInt();
            if (id == SCHEME_2 || id == SCHEME_3) {
                return ofSigners(prefixed(pair));
            }
        }
        return new ArrayList<>();
    }

    /** A signer starts with its signed data, which has digests and then certificates. The first of those is its own. */
    private static List<Signature> ofSigners(ByteBuffer signers) {
        List<Signature> signatures = new ArrayList<>();
        while (signers.hasRemaining()) {
            ByteBuffer signedData = prefixed(prefixed(signers));
            prefixed(signedData);
            ByteBuffer certificate = prefixed(prefixed(signedData));
            byte[] encoded = new byte[certificate.remaining()];
            certificate.get(encoded);
            signatures.add(new Signature(encoded));
        }
        return signatures;
    }

    private static ByteBuffer prefixed(ByteBuffer from) {
        return take(from, from.getInt());
    }

    private static ByteBuffer take(ByteBuffer from, int length) {
        ByteBuffer taken = part(from, from.position(), length);
        from.position(from.position() + length);
        return taken;
    }

    private static ByteBuffer part(ByteBuffer of, int start, int length) {
        ByteBuffer part = of.duplicate();
        part.limit(start + length).position(start);
        return part.slice().order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Scheme 1 is that of jars: a PKCS #7 block for each signer. */
    private static List<Signature> ofJar(String apk) throws IOException, GeneralSecurityException {
        List<Signature> signatures = new ArrayList<>();
        int archive = Archives.open(apk);
        for (String name : Archives.names(archive, "META-INF/")) {
            if (name.matches("META-INF/[^/]+\\.(RSA|DSA|EC)")) {
                InputStream block = new ByteArrayInputStream(Archives.read(archive, name));
                Iterator<? extends Certificate> chain = CertificateFactory.getInstance("X.509").generateCertificates(block).iterator();
                if (chain.hasNext()) {
                    signatures.add(new Signature(chain.next().getEncoded()));
                }
            }
        }
        return signatures;
    }
}
