// Drives a two-motor chassis by the OpenBot protocol. README.md has the parts and the wiring.

#ifndef BAUD
#define BAUD 115200  // 9600 for an HC-05, HC-06 or HM-10 module at its factory setting
#endif

// 0: each motor has a direction pin and a PWM pin, as on a COTSBot.
// 1: each motor has a PWM pin for forward and one for back, as on an L298N or a DRV8833.
#ifndef TWO_PWM_PINS
#define TWO_PWM_PINS 0
#endif

#if TWO_PWM_PINS
struct Motor {
  uint8_t forwardPin, backPin;

  void begin() const {
    pinMode(forwardPin, OUTPUT);
    pinMode(backPin, OUTPUT);
  }

  void drive(int power) const {
    analogWrite(power > 0 ? backPin : forwardPin, 0);
    analogWrite(power > 0 ? forwardPin : backPin, abs(power));
  }
};
const Motor LEFT = {6, 5}, RIGHT = {10, 9};
#else
struct Motor {
  uint8_t directionPin, pwmPin;

  void begin() const {
    pinMode(directionPin, OUTPUT);
    pinMode(pwmPin, OUTPUT);
  }

  void drive(int power) const {
    digitalWrite(directionPin, power > 0 ? HIGH : LOW);
    analogWrite(pwmPin, abs(power));
  }
};
const Motor LEFT = {4, 5}, RIGHT = {7, 6};
#endif

const long FULL_POWER = 255;
const long LONGEST_WATCHDOG_MS = 1000;

// The watchdog starts out expired, so nothing moves before the first heartbeat.
unsigned long heartbeatAt = 0, watchdogMs = 0;

char line[60];
uint8_t length = 0;
bool spoilt = false;  // the line is too long, or holds noise

void drive(long left, long right) {
  LEFT.drive(constrain(left, -FULL_POWER, FULL_POWER));
  RIGHT.drive(constrain(right, -FULL_POWER, FULL_POWER));
}

// Reads a whole number that ends in `ending`, and moves `text` past both.
bool readNumber(char *&text, char ending, long &number) {
  char *start = text;
  number = strtol(start, &text, 10);
  return text != start && *text++ == ending;
}

void obey(char header, char *body) {
  long first, second;
  switch (header) {
    case 'c':
      if (watchdogMs && readNumber(body, ',', first) && readNumber(body, '\0', second)) {
        drive(first, second);
      } else {
        drive(0, 0);
      }
      break;
    case 'h':
      if (readNumber(body, '\0', first)) {
        heartbeatAt = millis();
        watchdogMs = constrain(first, 1, LONGEST_WATCHDOG_MS);
      }
      break;
    case 'f':
      Serial.println(F("fCOTSBOT:"));
      break;
  }
}

void take(char letter) {
  if (letter == '\n' || letter == '\r') {
    line[length] = '\0';
    if (spoilt) {
      drive(0, 0);  // it may have been a stop
    } else {
      obey(line[0], line + 1);
    }
    length = 0;
    spoilt = false;
  } else if (length < sizeof line - 1 && letter >= ' ' && letter <= '~') {
    line[length++] = letter;
  } else {
    spoilt = true;
  }
}

void setup() {
  LEFT.begin();
  RIGHT.begin();
  drive(0, 0);
  Serial.begin(BAUD);
  Serial.println('r');
}

void loop() {
  if (watchdogMs && millis() - heartbeatAt >= watchdogMs) {
    watchdogMs = 0;
    drive(0, 0);
  }
  if (Serial.available()) {  // one letter a pass, so that a flood cannot hold up the watchdog
    take(Serial.read());
  }
}
