package dev.outrigger.acceptance.install;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.interfaces.ECPrivateKey;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.MiscPEMGenerator;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemObjectGenerator;
import org.bouncycastle.util.io.pem.PemWriter;

/** Private keys in the PEM forms that the clouds' tools and openssl write. */
final class Keys {
    private Keys() {}

    /** In PKCS #1, as {@code openssl genrsa -aes128} wrote it before version 3. */
    static String encrypted(String pkcs8, String passphrase) throws IOException {
        try (PEMParser parser = new PEMParser(new StringReader(pkcs8))) {
            return pem(new MiscPEMGenerator(
                    parser.readObject(),
                    new JcePEMEncryptorBuilder("AES-128-CBC")
                            .setProvider(new BouncyCastleProvider())
                            .build(passphrase.toCharArray())));
        }
    }

    /** In PKCS #8. */
    static String newRsaKey() throws GeneralSecurityException, IOException {
        return pem(
                new PemObject("PRIVATE KEY", newPair("RSA", 2048).getPrivate().getEncoded()));
    }

    /** In SEC 1, with its curve and its public key, as {@code aws login} stores it. */
    static String newEcKey() throws GeneralSecurityException, IOException {
        KeyPair pair = newPair("EC", 256);
        SubjectPublicKeyInfo publicKey =
                SubjectPublicKeyInfo.getInstance(pair.getPublic().getEncoded());
        byte[] encoded = new org.bouncycastle.asn1.sec.ECPrivateKey(
                        256,
                        ((ECPrivateKey) pair.getPrivate()).getS(),
                        publicKey.getPublicKeyData(),
                        publicKey.getAlgorithm().getParameters())
                .getEncoded();
        return pem(new PemObject("EC PRIVATE KEY", encoded));
    }

    private static KeyPair newPair(String algorithm, int bits) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(bits);
        return generator.generateKeyPair();
    }

    private static String pem(PemObjectGenerator object) throws IOException {
        StringWriter text = new StringWriter();
        try (PemWriter writer = new PemWriter(text)) {
            writer.writeObject(object);
        }
        return text.toString();
    }
}
