<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.CartTest" tests="3" failures="1" time="3.36" timestamp="2026-09-16T10:00:00">
  <testcase classname="shop.CartTest" name="adds" time="0.11"/>
  <testcase classname="shop.CartTest" name="refunds" time="2.9">
    <failure message="expected 100 but was 90">at shop.CartTest.refunds(CartTest.java:31)</failure>
  </testcase>
  <testcase classname="shop.CartTest" name="empties" time="0.35"/>
</testsuite>
