package clinit.crypto;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.KeyStoreException;
import java.security.KeyStoreSpi;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** A key store in Bouncy Castle's format BKS, which is Android's default. It can be read and changed, but not saved. */
final class BouncyKeyStore extends KeyStoreSpi {
    private static final int END = 0;
    private static final int CERTIFICATE = 1;
    private static final int KEY = 2;
    private static final int SEALED_KEY = 4;
    private static final int SHA1_SIZE = 20;

    private final Map<String, Entry> entries = new LinkedHashMap<>();

    /** A certificate has itself as its chain, and neither a key nor sealed bytes. */
    private static final class Entry {
        Date date = new Date();
        Certificate[] chain;
        Key key;
        byte[] sealed;

        boolean hasKey() {
            return key != null || sealed != null;
        }
    }

    @Override
    public void engineLoad(InputStream stream, char[] password) throws IOException, NoSuchAlgorithmException, CertificateException {
        entries.clear();
        if (stream == null) {
            return;
        }
        DataInputStream header = new DataInputStream(stream);
        int version = header.readInt();
        if (version != 1 && version != 2) {
            throw new IOException("Wrong version of key store.");
        }
        byte[] salt = readBytes(header);
        int iterations = header.readInt();
        ByteArrayOutputStream rest = new ByteArrayOutputStream();
        byte[] buffer = new byte[4096];
        for (int count = stream.read(buffer); count >= 0; count = stream.read(buffer)) {
            rest.write(buffer, 0, count);
        }
        byte[] bytes = rest.toByteArray();
        DataInputStream body = new DataInputStream(new ByteArrayInputStream(bytes));
        try {
            for (int kind = body.readUnsignedByte(); kind != END; kind = body.readUnsignedByte()) {
                entries.put(body.readUTF(), readEntry(kind, body));
            }
            if (password != null && password.length > 0) {
                // Version 1 took the key's size in bytes for its size in bits.
                byte[] key = KeyDerivation.pkcs12("SHA-1", password, salt, iterations, KeyDerivation.MAC_KEY, version == 1 ? SHA1_SIZE / 8 : SHA1_SIZE);
                checkIntegrity(bytes, bytes.length - body.available(), key);
            }
        } catch (GeneralSecurityException failure) {
            throw new IOException(failure.getMessage(), failure);
        }
    }

    private void checkIntegrity(byte[] bytes, int length, byte[] key) throws IOException, GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA1");
        mac.init(new SecretKeySpec(key, "HmacSHA1"));
        mac.update(bytes, 0, length);
        if (!MessageDigest.isEqual(mac.doFinal(), Arrays.copyOfRange(bytes, length, length + SHA1_SIZE))) {
            entries.clear();
            throw new IOException("KeyStore integrity check failed.");
        }
    }

    private static Entry readEntry(int kind, DataInputStream in) throws IOException, GeneralSecurityException {
        Entry entry = new Entry();
        entry.date = new Date(in.readLong());
        List<Certificate> chain = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            chain.add(readCertificate(in));
        }
        if (kind == CERTIFICATE) {
            chain.add(0, readCertificate(in));
        } else if (kind == KEY) {
            entry.key = readKey(in);
        } else if (kind == SEALED_KEY) {
            entry.sealed = readBytes(in);
        } else {
            throw new IOException("Unknown object type in store.");
        }
        entry.chain = chain.isEmpty() ? null : chain.toArray(new Certificate[0]);
        return entry;
    }

    private static byte[] readBytes(DataInputStream in) throws IOException {
        int length = in.readInt();
        if (length < 0 || length > 1 << 24) {
            throw new IOException("Invalid length in key store.");
        }
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
    }

    private static Certificate readCertificate(DataInputStream in) throws IOException, CertificateException {
        return CertificateFactory.getInstance(in.readUTF()).generateCertificate(new ByteArrayInputStream(readBytes(in)));
    }

    private static Key readKey(DataInputStream in) throws IOException, GeneralSecurityException {
        boolean isPrivate = in.readByte() == 0;
        boolean isRaw = in.readUTF().equals("RAW");
        String algorithm = in.readUTF();
        byte[] encoded = readBytes(in);
        if (isRaw) {
            return new SecretKeySpec(encoded, algorithm);
        }
        KeyFactory factory = KeyFactory.getInstance(algorithm);
        return isPrivate ? factory.generatePrivate(new PKCS8EncodedKeySpec(encoded)) : factory.generatePublic(new X509EncodedKeySpec(encoded));
    }

    /** The key is encrypted with PKCS #12's scheme for SHA-1 and triple DES. */
    private static Key unseal(byte[] sealed, char[] password) throws IOException, GeneralSecurityException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(sealed));
        byte[] salt = readBytes(in);
        int iterations = in.readInt();
        Cipher cipher = Cipher.getInstance("DESede/CBC/PKCS5Padding");
        cipher.init(
                Cipher.DECRYPT_MODE,
                new SecretKeySpec(KeyDerivation.pkcs12("SHA-1", password, salt, iterations, KeyDerivation.KEY, 24), "DESede"),
                new IvParameterSpec(KeyDerivation.pkcs12("SHA-1", password, salt, iterations, KeyDerivation.IV, 8)));
        return readKey(new DataInputStream(new ByteArrayInputStream(cipher.doFinal(sealed, sealed.length - in.available(), in.available()))));
    }

    private Entry entry(String alias) {
        return entries.getOrDefault(alias, new Entry());
    }

    @Override
    public Key engineGetKey(String alias, char[] password) throws UnrecoverableKeyException {
        try {
            return entry(alias).sealed == null ? entry(alias).key : unseal(entry(alias).sealed, password == null ? new char[0] : password);
        } catch (IOException | GeneralSecurityException wrongPassword) {
            throw new UnrecoverableKeyException("no match");
        }
    }

    @Override
    public Certificate[] engineGetCertificateChain(String alias) {
        return entry(alias).hasKey() && entry(alias).chain != null ? entry(alias).chain.clone() : null;
    }

    @Override
    public Certificate engineGetCertificate(String alias) {
        return entry(alias).chain == null ? null : entry(alias).chain[0];
    }

    @Override
    public Date engineGetCreationDate(String alias) {
        return entries.containsKey(alias) ? entry(alias).date : null;
    }

    @Override
    public void engineSetKeyEntry(String alias, Key key, char[] password, Certificate[] chain) {
        Entry entry = new Entry();
        entry.key = key;
        entry.chain = chain;
        entries.put(alias, entry);
    }

    @Override
    public void engineSetKeyEntry(String alias, byte[] key, Certificate[] chain) throws KeyStoreException {
        throw new KeyStoreException("a protected key in a BKS store: clinit doesn't provide this part of Android");
    }

    @Override
    public void engineSetCertificateEntry(String alias, Certificate certificate) {
        engineSetKeyEntry(alias, null, null, new Certificate[] {certificate});
    }

    @Override
    public void engineDeleteEntry(String alias) {
        entries.remove(alias);
    }

    @Override
    public Enumeration<String> engineAliases() {
        return Collections.enumeration(new ArrayList<>(entries.keySet()));
    }

    @Override
    public boolean engineContainsAlias(String alias) {
        return entries.containsKey(alias);
    }

    @Override
    public int engineSize() {
        return entries.size();
    }

    @Override
    public boolean engineIsKeyEntry(String alias) {
        return entry(alias).hasKey();
    }

    @Override
    public boolean engineIsCertificateEntry(String alias) {
        return entries.containsKey(alias) && !entry(alias).hasKey();
    }

    @Override
    public String engineGetCertificateAlias(Certificate certificate) {
        return entries.keySet().stream().filter(alias -> certificate.equals(engineGetCertificate(alias))).findFirst().orElse(null);
    }

    @Override
    public void engineStore(OutputStream stream, char[] password) throws IOException {
        throw new IOException("saving a BKS store: clinit doesn't provide this part of Android");
    }
}
