import COSE.AlgorithmID;
import COSE.HeaderKeys;
import COSE.KeyKeys;
import COSE.Message;
import COSE.MessageTag;
import COSE.OneKey;
import COSE.Sign1Message;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.google.gson.JsonParser;
import com.upokecenter.cbor.CBORObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.security.Security;
import java.util.Arrays;
import java.util.HexFormat;
import net.i2p.crypto.eddsa.EdDSASecurityProvider;
import org.erdtman.jcs.JsonCanonicalizer;
import org.json.JSONObject;

/** Runs the Java library that the argument names on each line of input. ../adapter.py describes the lines. */
public class Libraries {
  static final ObjectMapper JACKSON = new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  static byte[] run(String library, byte[] input) throws Exception {
    String text = new String(input, StandardCharsets.UTF_8);
    return switch (library) {
      case "jackson" -> JACKSON.writeValueAsBytes(JACKSON.readValue(input, Object.class));
      case "gson" -> JsonParser.parseString(text).toString().getBytes(StandardCharsets.UTF_8);
      case "org.json" -> new JSONObject(text).toString().getBytes(StandardCharsets.UTF_8);
      case "erdtman" -> new JsonCanonicalizer(input).getEncodedUTF8();
      case "cose-java" -> verifyEnvelope(Arrays.copyOf(input, 32), Arrays.copyOfRange(input, 32, input.length));
      default -> throw new AssertionError("no library " + library);
    };
  }

  static byte[] verifyEnvelope(byte[] capsuleId, byte[] envelope) throws Exception {
    Sign1Message message = (Sign1Message) Message.DecodeFromBytes(envelope, MessageTag.Sign1);
    CBORObject header = message.getProtectedAttributes();
    CBORObject keyId = header.get(HeaderKeys.KID.AsCBOR());
    CBORObject key = CBORObject.NewMap()
        .Add(KeyKeys.KeyType.AsCBOR(), KeyKeys.KeyType_OKP)
        .Add(KeyKeys.OKP_Curve.AsCBOR(), KeyKeys.OKP_Ed25519)
        .Add(KeyKeys.OKP_X.AsCBOR(), keyId);
    boolean ok = header.size() == 3
        && header.get(HeaderKeys.Algorithm.AsCBOR()).equals(AlgorithmID.EDDSA.AsCBOR())
        && header.get(HeaderKeys.CONTENT_TYPE.AsCBOR()).AsString().equals("application/agent-action-capsule-id")
        && message.getUnprotectedAttributes().size() == 0
        && Arrays.equals(message.GetContent(), capsuleId)
        && message.validate(new OneKey(key));
    if (!ok) throw new IllegalArgumentException("not a Producer Envelope for this id");
    return keyId.GetByteString();
  }

  public static void main(String[] args) throws IOException {
    Security.addProvider(new EdDSASecurityProvider());
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      try {
        System.out.println(HexFormat.of().formatHex(run(args[0], HexFormat.of().parseHex(line))));
      } catch (Exception | StackOverflowError refusal) {
        System.out.println("refused");
      }
    }
  }
}
